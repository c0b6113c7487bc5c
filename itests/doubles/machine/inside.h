// What the parts of the machine know of each other.
#pragma once

#include "machine.h"

// A function that twins call under the name of an intrinsic, less its "llvm." prefix.
#define INTRINSIC(result, label, name, ...)                                                        \
  __attribute__((visibility("default"))) result name(__VA_ARGS__) __asm__(label);                  \
  result name(__VA_ARGS__)

#define CALL_SITE __builtin_return_address(0)

enum { MAX_LANES = 64, STACK_BYTES = 256 << 10 };

struct twin {
  void *library;
  int file;
  char *begin, *end;
  char *shared, *dynamic_shared; // Both hold the memory of the group that is running.
  size_t shared_bytes;
};

enum fiber_state { RUNNABLE, AT_BARRIER, AT_COUNTED_BARRIER, AT_WARP, CONVERGING, ENDED };

// The return addresses of a thread's calls, the innermost first.
struct place {
  uint32_t depth;
  const void *calls[32];
};

struct fiber {
  void *stack_pointer;
  char *stack;
  struct group *group;
  uint32_t index, position[3];
  enum fiber_state state;
  bool spinning;
  const void *site;
  void *const *first_frame;
  struct place place;
  uint64_t awaited;      // The barrier's number, or the lanes.
  uint64_t offered, met; // A warp operation's operand, and the lanes that took part.
  uint64_t gathered[MAX_LANES];
};

struct group {
  uint32_t position[3], threads, alive, at_barrier, at_counted_barrier, runnable_count;
  struct fiber fibers[MAX_GROUP_THREADS];
  struct fiber *runnable[MAX_GROUP_THREADS];
  char *saved_shared;
};

extern const struct launch *running_launch;
extern struct fiber *running;

// memory.c
void memory_open_device(bool open);

// scheduler.c
void fiber_yield(void);
void fiber_block(enum fiber_state state);
void fiber_wake(struct fiber *fiber);
// Lets other threads run now and then.
void fiber_tick(void);
_Noreturn void fiber_end(void);
_Noreturn void fiber_fault(enum outcome outcome);

// meetings.c
static inline uint32_t lane(void) { return running->index % running_launch->lanes; }
// Called whenever a thread stops being ready to run.
void meetings_review(struct fiber *changed);
void meet_group(uint32_t barrier, const void *aligned_site);
// Waits until so many threads are at this barrier.
void meet_some(uint32_t barrier, uint32_t threads);
// Waits for the lanes of a mask that have not ended, and gathers their operands.
void meet_lanes(uint64_t lanes, uint64_t operand);
// Waits for whichever lanes come to this same place, and gathers their operands.
void converge(uint64_t operand);
uint64_t gathered_from(uint32_t source);
uint64_t gathered_ballot(void);
void spin(void);

// access.c
void access_start(void);
bool is_on_own_stack(const void *address);
void access_check(const void *address, size_t bytes);
