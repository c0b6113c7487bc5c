// A launch, as the Java side of the host driver lays it out.
#pragma once

#include <stdint.h>

typedef void (*work_fn)(void *);

// Runs work(argument) as the program's own code: on its stack, in its floating-point environment.
typedef void (*program_call_fn)(work_fn work, void *argument);

// An image's device runtime has this, to run a kernel once in each team. The kernel's first
// parameter is its launch environment.
typedef void (*teams_fn)(work_fn run, void *call, const void *kernel_environment,
                         const void *launch_environment);

// The same as gantry/kernel/host.h has.
struct position {
  unsigned group[3], groups[3], thread[3], threads[3];
};

struct kernel {
  program_call_fn as_program;
  void *function;
  struct position *(*position)(void);
  teams_fn teams;
  const void *environment;
  // If the image calls the host: runs a job so that a failed call can end it.
  void (*guard)(work_fn run, void *job);
  // If the image has loops over this kernel's groups.
  const struct group_loops *groups;
  // Each parameter's size, negative for a floating-point one or with UNSIGNED set, and then 0. If
  // it is empty, the parameters are taken to be words.
  int8_t signature[];
};

enum { SHARED_UNIT_BYTES = 64 };

union shape {
  uint64_t words[3];
  struct {
    uint32_t groups[3], argument_bytes;
    uint16_t threads[3], shared_units;
  };
};

struct launch {
  const struct kernel *kernel;
  const char *arguments;
  union shape shape;
};

// HostKernel has the messages.
enum status { DONE, MISSED_BARRIER, NO_MEMORY, TOO_FEW_ARGUMENTS };

struct job {
  struct launch launch;
  uint32_t piece, pieces;
  enum status status;
  struct scratch *scratch;
};

// Sets the position to the first group of a job's piece, and returns how many groups that has.
static inline uint64_t begin_piece(const struct job *job, struct position *at) {
  const union shape *shape = &job->launch.shape;
  for (int axis = 0; axis < 3; axis++) {
    at->groups[axis] = shape->groups[axis];
    at->threads[axis] = shape->threads[axis];
    at->group[axis] = 0;
  }
  uint64_t all = (uint64_t)shape->groups[0] * shape->groups[1] * shape->groups[2];
  if (job->pieces == 1)
    return all;
  uint64_t first = all * job->piece / job->pieces;
  at->group[0] = first % shape->groups[0];
  at->group[1] = first / shape->groups[0] % shape->groups[1];
  at->group[2] = first / shape->groups[0] / shape->groups[1];
  return all * (job->piece + 1) / job->pieces - first;
}

// Moves on along axis 0, at most to its end, and from there to the next row.
static inline void advance(struct position *at, unsigned groups) {
  at->group[0] += groups - 1;
  for (int axis = 0; axis < 3 && ++at->group[axis] == at->groups[axis]; axis++)
    at->group[axis] = 0;
}

// groups.c. Whoever calls the first passes the job's scratch, if it has one then, to the second.
void run_groups(void *job);
void keep_scratch(struct scratch *scratch);
