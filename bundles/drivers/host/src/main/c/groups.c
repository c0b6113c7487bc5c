// Runs the loops that `gantry cc --kernel` has made of a kernel's groups.
#include "launch.h"
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

// Runs the groups from the position's up to an end along axis 0. It fails if a barrier is missed.
typedef int (*loops_fn)(const char *arguments, struct position *at, void *state, void *shared,
                        unsigned end);

// Version 1 of the table that dev.gantry.kernels.GroupLoops writes into an image.
struct group_loops {
  uint64_t argument_bytes, state_bytes;
  loops_fn for_any, for_avx2, for_avx512;
};

enum { PAGE_BYTES = 4096, MAX_KEPT_BYTES = 1 << 20 };

// The first page of a block. Then come a group's state across barriers, and its dynamic memory.
struct scratch {
  size_t bytes;
};

// Each thread keeps a block from one launch to the next.
static pthread_key_t kept;
static bool can_keep;
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void create_key(void) { can_keep = pthread_key_create(&kept, free) == 0; }

static struct scratch *take_scratch(size_t bytes) {
  pthread_once(&once, create_key);
  struct scratch *scratch = can_keep ? pthread_getspecific(kept) : NULL;
  if (scratch)
    pthread_setspecific(kept, NULL);
  if (scratch && scratch->bytes >= bytes)
    return scratch;
  free(scratch);
  scratch = aligned_alloc(PAGE_BYTES, PAGE_BYTES + __builtin_align_up(bytes, PAGE_BYTES));
  if (scratch)
    scratch->bytes = bytes;
  return scratch;
}

void keep_scratch(struct scratch *scratch) {
  if (!can_keep || scratch->bytes > MAX_KEPT_BYTES || pthread_getspecific(kept) ||
      pthread_setspecific(kept, scratch) != 0)
    free(scratch);
}

static loops_fn for_this_processor(const struct group_loops *loops) {
  return __builtin_cpu_supports("x86-64-v4")   ? loops->for_avx512
         : __builtin_cpu_supports("x86-64-v3") ? loops->for_avx2
                                               : loops->for_any;
}

void run_groups(void *argument) {
  struct job *job = argument;
  const struct launch *launch = &job->launch;
  const struct group_loops *loops = launch->kernel->groups;
  if (launch->shape.argument_bytes < loops->argument_bytes) {
    job->status = TOO_FEW_ARGUMENTS;
    return;
  }
  size_t state_bytes = __builtin_align_up(loops->state_bytes, SHARED_UNIT_BYTES),
         bytes = state_bytes + (size_t)launch->shape.shared_units * SHARED_UNIT_BYTES;
  if (bytes && !(job->scratch = take_scratch(bytes))) {
    job->status = NO_MEMORY;
    return;
  }
  char *state = bytes ? (char *)job->scratch + PAGE_BYTES : NULL;
  char *shared = bytes ? state + state_bytes : NULL;
  loops_fn run = for_this_processor(loops);
  struct position *at = launch->kernel->position();
  for (uint64_t left = begin_piece(job, at), count; left > 0; left -= count) {
    unsigned first = at->group[0];
    count = at->groups[0] - first < left ? at->groups[0] - first : left;
    if (run(launch->arguments, at, state, shared, first + count) != 0) {
      job->status = MISSED_BARRIER;
      return;
    }
    at->group[0] = first;
    advance(at, count);
  }
}
