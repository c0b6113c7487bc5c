// flang compiles a target region for a processor as it does for a GPU: every team enters the
// kernel, and parallel regions and loops are calls into the device runtime. This is that runtime
// for the host device, on top of libomp.
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct location {
  int32_t reserved[4];
  const char *text;
};

// The clauses as the host evaluated them; 0 or -1 where there is none.
struct shape {
  int32_t teams[3], threads[3];
};

// The clauses that are constants. flang passes a constant thread_limit only here.
struct kernel_environment {
  uint8_t unused[2], mode, padding;
  int32_t min_threads, max_threads;
};

typedef void (*microtask_fn)(int32_t *thread, int32_t *bound_thread, ...);

int32_t __kmpc_global_thread_num(struct location *);
void __kmpc_push_num_teams(struct location *, int32_t thread, int32_t teams, int32_t thread_limit);
void __kmpc_push_num_threads(struct location *, int32_t thread, int32_t threads);
void __kmpc_push_proc_bind(struct location *, int32_t thread, int32_t policy);
void __kmpc_fork_teams(struct location *, int32_t count, microtask_fn, ...);
void __kmpc_fork_call(struct location *, int32_t count, microtask_fn, ...);
void GOMP_barrier(void);
void GOMP_ordered_start(void);
void GOMP_ordered_end(void);

enum {
  RUN_USER_CODE = -1,
  SPMD_MODE = 2,
  MAX_SHARED_ARGUMENTS = 4,
  NO_TEAMS_CONSTRUCT = -1,
  NO_THREAD_LIMIT = 256
};

static struct location nowhere = {{0, 2, 0, 0}, ";unknown;unknown;0;0;;"};

// One more than the nesting level at which this thread entered a kernel, or 0.
static __thread int entry_level;

// There a thread is alone, although libomp already counts the team's other threads, or the host's.
static bool is_outside_parallel(void) { return entry_level == omp_get_level() + 1; }

static void run_team(int32_t *thread, int32_t *bound_thread, void (*run)(void *), void *call) {
  (void)thread, (void)bound_thread;
  int outer = entry_level;
  entry_level = omp_get_level() + 1;
  run(call);
  entry_level = outer;
}

// This replaces libomp's function within the image, and reaches it by its other name.
void __kmpc_barrier(struct location *location, int32_t thread) {
  (void)location, (void)thread;
  if (!is_outside_parallel())
    GOMP_barrier();
}

// The host driver launches every kernel that has a kernel environment through this.
__attribute__((visibility("protected"))) void
__gantry_host_teams(void (*run)(void *), void *call, const struct kernel_environment *environment,
                    const struct shape *shape) {
  int32_t teams = shape ? shape->teams[0] : 1, threads = shape ? shape->threads[0] : 0;
  if (threads <= 0 && environment->max_threads != NO_THREAD_LIMIT)
    threads = environment->max_threads;
  // On a GPU, each thread of a combined loop has its own copy of the region's scalars, and programs
  // rely on that. Where they leave the choice to us, teams of one thread give them the same.
  if (teams == 0 && threads <= 0 && environment->mode == SPMD_MODE && omp_get_level() == 0 &&
      omp_get_max_teams() <= 0) {
    int32_t wanted = omp_get_max_threads(), processors = omp_get_num_procs();
    teams = wanted < processors ? wanted : processors;
    threads = 1;
  }
  if (teams == 1 || teams == NO_TEAMS_CONSTRUCT) {
    if (threads <= 0 || threads >= omp_get_num_procs()) {
      run_team(NULL, NULL, run, call);
      return;
    }
    teams = 1;
  }
  __kmpc_push_num_teams(&nowhere, __kmpc_global_thread_num(&nowhere), teams,
                        threads > 0 ? threads : 0);
  __kmpc_fork_teams(&nowhere, 2, (microtask_fn)run_team, run, call);
}

int32_t __kmpc_target_init(const void *kernel_environment, const void *launch_environment) {
  (void)kernel_environment, (void)launch_environment;
  return RUN_USER_CODE;
}

void __kmpc_target_deinit(void) {}

// flang does not say that a loop is ordered. So in every loop each thread shows the others its
// earliest unfinished iteration. Loops use the two words by turns, so that one is free to be reset.
struct progress {
  _Alignas(64) _Atomic uint64_t earliest[2];
};

// A thread's part in the innermost parallel region that flang's code started.
static __thread struct member {
  struct progress *team, *own;
  int level, word;
  bool is_in_loop;
} member;

static void run_member(int32_t *thread, int32_t *bound_thread, microtask_fn body, void **shared,
                       struct progress *team) {
  struct member outer = member;
  member = (struct member){team, &team[omp_get_thread_num()], omp_get_level(), 0, false};
  body(thread, bound_thread, shared[0], shared[1], shared[2], shared[3]);
  member = outer;
}

// Returns where the thread shows its progress, or null outside such a region.
static _Atomic uint64_t *begin_loop(void) {
  if (!member.team || member.level != omp_get_level() || is_outside_parallel())
    return NULL;
  member.is_in_loop = true;
  atomic_store_explicit(&member.own->earliest[!member.word], 0, memory_order_relaxed);
  return &member.own->earliest[member.word];
}

static void show(_Atomic uint64_t *progress, uint64_t earliest) {
  if (progress)
    atomic_store_explicit(progress, earliest, memory_order_release);
}

static void end_loop(_Atomic uint64_t *progress) {
  show(progress, UINT64_MAX);
  if (progress)
    member.is_in_loop = false, member.word = !member.word;
}

static bool is_in_own_loop(void) { return member.is_in_loop && member.level == omp_get_level(); }

// The image may have C code too, whose loops are libomp's.
void __kmpc_ordered(struct location *location, int32_t thread) {
  (void)location, (void)thread;
  if (is_outside_parallel())
    return;
  if (!is_in_own_loop())
    return GOMP_ordered_start();
  uint64_t own = member.own->earliest[member.word];
  for (int other = 0, threads = omp_get_num_threads(); other < threads; other++)
    while (&member.team[other] != member.own && member.team[other].earliest[member.word] <= own)
      sched_yield();
}

void __kmpc_end_ordered(struct location *location, int32_t thread) {
  (void)location, (void)thread;
  if (!is_outside_parallel() && !is_in_own_loop())
    GOMP_ordered_end();
}

void __kmpc_parallel_60(struct location *location, int32_t thread, int32_t condition,
                        int32_t threads, int32_t proc_bind, microtask_fn body, void *wrapper,
                        void **shared, int64_t shared_count, int32_t strict) {
  (void)wrapper, (void)strict;
  if (shared_count > MAX_SHARED_ARGUMENTS) {
    fprintf(stderr, "gantry: error: a parallel region has %ld arguments, where flang passes one\n",
            (long)shared_count);
    abort();
  }
  void *arguments[MAX_SHARED_ARGUMENTS] = {0};
  for (int64_t index = 0; index < shared_count; index++)
    arguments[index] = shared[index];
  if (!condition || threads > 0)
    __kmpc_push_num_threads(location, thread, condition ? threads : 1);
  if (proc_bind > 0)
    __kmpc_push_proc_bind(location, thread, proc_bind);
  int most_threads = threads > 0 ? threads : omp_get_max_threads();
  struct progress team[most_threads];
  for (int index = 0; index < most_threads; index++)
    atomic_init(&team[index].earliest[0], 0);
  __kmpc_fork_call(location, 3, (microtask_fn)run_member, body, arguments, team);
}

// flang combines the results of all teams in calls that libomp takes to concern one team, and for
// which it may take no lock. So every thread combines its own part, under one lock.
static pthread_mutex_t reduction_lock = PTHREAD_MUTEX_INITIALIZER;

int32_t __kmpc_reduce_nowait(struct location *location, int32_t thread) {
  (void)location, (void)thread;
  pthread_mutex_lock(&reduction_lock);
  return 1;
}

int32_t __kmpc_reduce(struct location *location, int32_t thread) {
  return __kmpc_reduce_nowait(location, thread);
}

void __kmpc_end_reduce_nowait(struct location *location, int32_t thread) {
  (void)location, (void)thread;
  pthread_mutex_unlock(&reduction_lock);
}

void __kmpc_end_reduce(struct location *location, int32_t thread) {
  __kmpc_end_reduce_nowait(location, thread);
  __kmpc_barrier(location, thread);
}

// One worker's part of a range: chunks dealt in turn, or one block each if there is no chunk size.
struct share {
  uint64_t begin, end, limit, stride;
};

static struct share share_of(uint64_t begin, uint64_t end, uint64_t worker, uint64_t workers,
                             uint64_t chunk) {
  uint64_t count = end - begin, extra = count % workers;
  if (chunk > 0)
    return (struct share){begin + worker * chunk, begin + (worker + 1) * chunk, end,
                          workers * chunk};
  uint64_t first = begin + worker * (count / workers) + (worker < extra ? worker : extra);
  return (struct share){first, first + count / workers + (worker < extra), end, count};
}

#define FOR_EACH_CHUNK(part, initial)                                                              \
  for (struct share part = initial; part.begin < part.limit;                                       \
       part.begin += part.stride, part.end += part.stride)

static uint64_t chunk_end(struct share share) {
  return share.end < share.limit ? share.end : share.limit;
}

static struct share team_share(uint64_t count, uint64_t chunk) {
  return share_of(0, count, omp_get_team_num(), omp_get_num_teams(), chunk);
}

static struct share thread_share(uint64_t begin, uint64_t end, uint64_t chunk) {
  return is_outside_parallel()
             ? share_of(begin, end, 0, 1, chunk)
             : share_of(begin, end, omp_get_thread_num(), omp_get_num_threads(), chunk);
}

#define RUN_CHUNK(share, type)                                                                     \
  for (uint64_t iteration = share.begin; iteration < chunk_end(share); iteration++)                \
  body((type)iteration, data)

// flang leaves the barrier at the end of a worksharing loop to the runtime.
#define LOOPS(suffix, type)                                                                        \
  void __kmpc_for_static_loop_##suffix(struct location *location, void (*body)(type, void *),      \
                                       void *data, type count, type threads, type chunk) {         \
    (void)threads;                                                                                 \
    _Atomic uint64_t *progress = begin_loop();                                                     \
    FOR_EACH_CHUNK(mine, thread_share(0, count, chunk)) {                                          \
      show(progress, mine.begin);                                                                  \
      RUN_CHUNK(mine, type);                                                                       \
    }                                                                                              \
    end_loop(progress);                                                                            \
    __kmpc_barrier(location, __kmpc_global_thread_num(location));                                  \
  }                                                                                                \
  void __kmpc_distribute_static_loop_##suffix(                                                     \
      struct location *location, void (*body)(type, void *), void *data, type count, type chunk) { \
    (void)location;                                                                                \
    FOR_EACH_CHUNK(ours, team_share(count, chunk))                                                 \
    RUN_CHUNK(ours, type);                                                                         \
  }                                                                                                \
  void __kmpc_distribute_for_static_loop_##suffix(                                                 \
      struct location *location, void (*body)(type, void *), void *data, type count, type threads, \
      type team_chunk, type thread_chunk) {                                                        \
    (void)location, (void)threads;                                                                 \
    FOR_EACH_CHUNK(ours, team_share(count, team_chunk))                                            \
    FOR_EACH_CHUNK(mine, thread_share(ours.begin, chunk_end(ours), thread_chunk))                  \
    RUN_CHUNK(mine, type);                                                                         \
  }

LOOPS(4, int32_t)
LOOPS(4u, uint32_t)
LOOPS(8, int64_t)
LOOPS(8u, uint64_t)

// A team's threads share the whole address space, so its shared storage is ordinary memory.
void *__kmpc_alloc_shared(uint64_t size) { return malloc(size); }

void __kmpc_free_shared(void *storage, uint64_t size) {
  (void)size;
  free(storage);
}
