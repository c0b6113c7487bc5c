// Runs a grid. A few groups are resident at once, and their threads take turns in a seeded order.
#include "inside.h"
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
  RESIDENT = 3,
  GUARD_BYTES = 4096,
  POISON = 0x5B,
  TURNS_PER_GROUP = 512,
  SPINS_PER_PAUSE = 4096
};

const struct launch *running_launch;
struct fiber *running;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct group groups[RESIDENT];
static struct group *group_in_memory;
static void *scheduler_stack_pointer;
static enum outcome outcome;
static uint64_t random_state;
static uint32_t ticks_left;

void switch_fiber(void **leaving, void *entering);
__asm__(".text\n"
        "switch_fiber:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov %rsi, %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n");
enum { SAVED_REGISTERS = 6 };

static uint32_t random_below(uint32_t limit) {
  random_state = random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (random_state >> 32) * limit >> 32;
}

void fiber_wake(struct fiber *fiber) {
  fiber->state = RUNNABLE;
  fiber->group->runnable[fiber->group->runnable_count++] = fiber;
}

void fiber_yield(void) {
  fiber_wake(running);
  switch_fiber(&running->stack_pointer, scheduler_stack_pointer);
}

void fiber_block(enum fiber_state state) {
  running->state = state;
  running->spinning = false;
  meetings_review(running);
  switch_fiber(&running->stack_pointer, scheduler_stack_pointer);
}

void fiber_tick(void) {
  if (--ticks_left == 0)
    fiber_yield();
}

void fiber_end(void) {
  running->group->alive--;
  fiber_block(ENDED);
  abort();
}

void fiber_fault(enum outcome fault) {
  outcome = fault;
  switch_fiber(&running->stack_pointer, scheduler_stack_pointer);
  abort();
}

static void fiber_main(void) {
  running->first_frame = __builtin_frame_address(0);
  running_launch->kernel->run(running_launch->arguments);
  fiber_end();
}

static void split(uint64_t index, const uint32_t sizes[3], uint32_t position[3]) {
  for (int axis = 0; axis < 3; index /= sizes[axis++])
    position[axis] = index % sizes[axis];
}

static void start_fiber(struct group *group, uint32_t index) {
  struct fiber *fiber = &group->fibers[index];
  if (!fiber->stack) {
    fiber->stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (fiber->stack == MAP_FAILED || mprotect(fiber->stack, GUARD_BYTES, PROT_NONE) != 0)
      abort();
  }
  // Staggered, or the tops of all stacks would compete for a few lines of the cache.
  void **top = (void **)(fiber->stack + STACK_BYTES - index % 61 * 64) - 2;
  *top = fiber_main;
  fiber->stack_pointer = top - SAVED_REGISTERS;
  fiber->group = group;
  fiber->index = index;
  fiber->spinning = false;
  split(index, running_launch->threads, fiber->position);
  fiber_wake(fiber);
}

static void bring_in(struct group *group, bool fresh) {
  struct twin *twin = running_launch->twin;
  size_t dynamic_bytes = running_launch->dynamic_shared_bytes;
  if (group_in_memory && group_in_memory != group && group_in_memory->alive) {
    memcpy(group_in_memory->saved_shared, twin->shared, twin->shared_bytes);
    memcpy(group_in_memory->saved_shared + twin->shared_bytes, twin->dynamic_shared, dynamic_bytes);
  }
  if (fresh) {
    memset(twin->shared, POISON, twin->shared_bytes);
    memset(twin->dynamic_shared, POISON, dynamic_bytes);
  } else if (group_in_memory != group) {
    memcpy(twin->shared, group->saved_shared, twin->shared_bytes);
    memcpy(twin->dynamic_shared, group->saved_shared + twin->shared_bytes, dynamic_bytes);
  }
  group_in_memory = group;
}

static void start_group(struct group *group, uint64_t index) {
  const uint32_t *threads = running_launch->threads;
  split(index, running_launch->groups, group->position);
  group->alive = group->threads = threads[0] * threads[1] * threads[2];
  group->at_barrier = group->at_counted_barrier = group->runnable_count = 0;
  for (uint32_t thread = 0; thread < group->threads; thread++)
    start_fiber(group, thread);
  bring_in(group, true);
}

static void report_stuck(const struct group *group) {
  uint32_t at_warp = group->alive - group->at_barrier - group->at_counted_barrier;
  complain("a barrier is stuck in group %u of %s: of %u threads, %u wait for the group and %u for "
           "their warp",
           group->position[0], running_launch->kernel->name, group->alive, group->at_barrier,
           at_warp);
  outcome = STUCK;
}

static void run_turns(struct group *group) {
  static uint32_t spins;
  bring_in(group, false);
  for (uint32_t turns = random_below(TURNS_PER_GROUP) + 1; turns && group->alive && !outcome;
       turns--) {
    if (!group->runnable_count)
      return report_stuck(group);
    struct fiber **chosen = &group->runnable[random_below(group->runnable_count)];
    running = *chosen;
    *chosen = group->runnable[--group->runnable_count];
    ticks_left = 1 + random_below(1u << random_below(10)); // Some dawdle and some race ahead.
    switch_fiber(&scheduler_stack_pointer, running->stack_pointer);
    if (running->spinning && ++spins % SPINS_PER_PAUSE == 0)
      sched_yield(); // It may be waiting for the host.
  }
}

static void run_grid(uint64_t count) {
  bool backwards = random_below(2);
  uint64_t started = 0;
  for (bool busy = true; busy && !outcome;) {
    busy = false;
    for (struct group *group = groups; group < groups + RESIDENT && !outcome; group++) {
      if (!group->alive && started < count) {
        start_group(group, backwards ? count - 1 - started : started);
        started++;
      }
      if (group->alive) {
        run_turns(group);
        busy = true;
      }
    }
  }
}

enum outcome machine_run(const struct launch *launch) {
  pthread_mutex_lock(&lock);
  random_state += setting("GPU_DOUBLE_SEED", 1);
  running_launch = launch;
  outcome = FINISHED;
  group_in_memory = NULL;
  for (int index = 0; index < RESIDENT; index++) {
    groups[index].alive = 0;
    groups[index].saved_shared = zeroed(launch->twin->shared_bytes + launch->dynamic_shared_bytes);
  }
  access_start();
  memory_open_device(true);
  run_grid((uint64_t)launch->groups[0] * launch->groups[1] * launch->groups[2]);
  memory_open_device(false);
  for (int index = 0; index < RESIDENT; index++)
    free(groups[index].saved_shared);
  enum outcome result = outcome;
  pthread_mutex_unlock(&lock);
  return result;
}
