// Parallel regions.
#include "microtask.h"

typedef void (*wrapper_fn)(uint16_t level, uint32_t thread);

// Volatile, since the optimiser may write the code that reads them after judging the stores dead.
static volatile wrapper_fn SHARED work;
static volatile uint32_t SHARED work_threads;

static void *SHARED shared_arguments[MAX_ARGUMENTS];
static void **SHARED worker_arguments;

INLINE void drop_own_controls(void) {
  if (some_have_own_controls)
    thread_nesting[hardware_thread()] = 0;
}

NO_INLINE bool __kmpc_kernel_parallel(wrapper_fn *region) {
  *region = work;
  return *region && hardware_thread() < work_threads;
}

NO_INLINE void __kmpc_kernel_end_parallel(void) { thread_nesting[hardware_thread()] = 0; }

void __kmpc_get_shared_variables(void ***arguments) { *arguments = worker_arguments; }

ALWAYS_INLINE void serve_regions(void) {
  for (;;) {
    wrapper_fn region;
    unaligned_barrier();
    bool takes_part = __kmpc_kernel_parallel(&region);
    if (!region)
      return;
    if (takes_part) {
      region(0, hardware_thread());
      __kmpc_kernel_end_parallel();
    }
    unaligned_barrier();
  }
}

ALWAYS_INLINE void workers_start(void) { work = NULL; }

ALWAYS_INLINE void workers_stop(void) { unaligned_barrier(); }

INLINE void hand_to_workers(wrapper_fn wrapper, uint32_t threads, void **arguments,
                            uint64_t count) {
  bool fits = count <= MAX_ARGUMENTS;
  void **copy = fits ? (void **)shared_arguments : heap_allocate(count * sizeof *copy);
  for (uint64_t index = 0; index < count; index++)
    copy[index] = arguments[index];
  worker_arguments = copy;
  work = wrapper;
  work_threads = region_threads = threads;
  unaligned_barrier();
  unaligned_barrier();
  work = NULL;
  region_threads = 0;
  if (!fits)
    heap_release(copy, count * sizeof *copy);
}

// In SPMD mode each thread has made its own copy of a team's variables. All use those of thread 0.
INLINE void share_team_variables(void **arguments, uint64_t count) {
  if (hardware_thread() == 0)
    for (uint64_t index = 0; index < smaller(count, MAX_ARGUMENTS); index++)
      shared_arguments[index] = arguments[index];
  aligned_barrier();
  for (uint64_t index = 0; index < smaller(count, MAX_ARGUMENTS); index++)
    if (heap_holds(arguments[index]))
      arguments[index] = shared_arguments[index];
}

INLINE uint32_t threads_for(bool condition, int32_t clause) {
  union controls controls = {team_controls};
  if (!condition || controls.serial)
    return 1;
  return smaller(clause > 0 ? (uint32_t)clause : controls.threads ?: MAX_THREADS, thread_limit());
}

// There is one call of the outlined function, since the compiler inlines it at each.
ALWAYS_INLINE void __kmpc_parallel_60(CALL_SITE, int32_t condition, int32_t clause,
                                      int32_t binding UNUSED, void *outlined, wrapper_fn wrapper,
                                      void **arguments, uint64_t count, int32_t strict) {
  bool nested = team_may_nest && region_threads, spmd = is_spmd();
  // Without a wrapper, the shared variables are on the main thread's stack, where only it can go.
  uint32_t threads = nested || (!spmd && !wrapper) ? 1 : threads_for(condition, clause);
  if (UNLIKELY(strict && condition && clause > 0 && threads < (uint32_t)clause))
    fail(FAILURE_TOO_FEW_THREADS, clause);
  if (!spmd && threads > 1)
    return hand_to_workers(wrapper, threads, arguments, count);

  uint8_t outer_nesting = 0;
  uint64_t outer_controls = 0;
  if (nested) {
    outer_nesting = thread_nesting[hardware_thread()]++;
    if (UNLIKELY((outer_nesting & NESTING_DEPTH) == NESTING_DEPTH))
      fail(FAILURE_NESTED_TOO_DEEP, NESTING_DEPTH + 1);
    outer_controls = get_controls().word;
  } else {
    if (spmd)
      aligned_barrier();
    if (team_mode == MODE_SPMD && has_team_variables)
      share_team_variables(arguments, count);
    region_threads = threads;
  }

  if (nested || !spmd || hardware_thread() < threads)
    call_outlined(outlined, threads > 1 ? hardware_thread() : 0, arguments, count);

  if (nested) {
    thread_nesting[hardware_thread()] = outer_nesting;
    if (has_own_controls())
      thread_controls[hardware_thread()] = outer_controls;
  } else {
    if (spmd)
      aligned_barrier();
    region_threads = 0;
    drop_own_controls();
  }
}
