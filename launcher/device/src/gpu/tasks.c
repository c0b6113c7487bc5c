// Tasks run at once, on the thread that creates them. So every dependence is already met, and
// nothing is ever left to wait for.
#include "runtime.h"

struct task;
typedef int32_t (*task_fn)(int32_t thread, struct task *);
typedef void (*duplicate_fn)(struct task *to, struct task *from, int32_t is_last);

// The start of the compiler's record. Its private variables follow, and then the shared ones.
struct task {
  void *shared;
  task_fn run;
  int32_t part;
  task_fn destroy;
};

// This stands just before it.
struct header {
  uint64_t bytes;
  union controls outer;
  uint32_t flags;
  bool is_running, wants_more;
} __attribute__((aligned(32)));

enum { FLAG_FINAL = 2, FLAG_DESTRUCTORS = 8 };
enum { GRAIN_SIZE = 1, TASK_COUNT = 2 };

INLINE struct header *header_of(struct task *task) { return (struct header *)task - 1; }

int omp_in_explicit_task(void) { return get_controls().task_level == parallel_level() + 1; }
int omp_in_final(void) { return omp_in_explicit_task() && get_controls().final; }

struct task *__kmpc_omp_task_alloc(CALL_SITE, int32_t flags, size_t task_bytes, size_t shared_bytes,
                                   task_fn run) {
  task_bytes = divide_up(task_bytes, sizeof(void *)) * sizeof(void *);
  uint64_t bytes = sizeof(struct header) + task_bytes + shared_bytes;
  struct header *header = heap_allocate(bytes);
  *header = (struct header){.bytes = bytes, .flags = flags};
  struct task *task = (struct task *)(header + 1);
  *task = (struct task){.shared = (char *)task + task_bytes, .run = run};
  return task;
}

static void enter(struct task *task) {
  union controls controls = header_of(task)->outer = get_controls();
  controls.final = omp_in_final() || (header_of(task)->flags & FLAG_FINAL);
  controls.task_level = parallel_level() + 1;
  set_controls(controls);
  header_of(task)->is_running = true;
}

static void discard(struct task *task) {
  if (header_of(task)->flags & FLAG_DESTRUCTORS)
    task->destroy(thread_number(), task);
  heap_release(header_of(task), header_of(task)->bytes);
}

// An untied task returns at each scheduling point, having submitted itself again.
static void finish(struct task *task) {
  while (header_of(task)->wants_more) {
    header_of(task)->wants_more = false;
    task->run(thread_number(), task);
  }
  set_controls(header_of(task)->outer);
  discard(task);
}

static int32_t submit(struct task *task) {
  header_of(task)->wants_more = true;
  if (!header_of(task)->is_running) {
    enter(task);
    finish(task);
  }
  return 0;
}

#define DEPENDENCES                                                                                \
  int32_t count UNUSED, void *list UNUSED, int32_t unaliased_count UNUSED, void *unaliased UNUSED

int32_t __kmpc_omp_task(CALL_SITE, struct task *task) { return submit(task); }
int32_t __kmpc_omp_task_with_deps(CALL_SITE, struct task *task, DEPENDENCES) {
  return submit(task);
}
void __kmpc_omp_task_begin_if0(CALL_SITE, struct task *task) { enter(task); }
void __kmpc_omp_task_complete_if0(CALL_SITE, struct task *task) { finish(task); }
void __kmpc_omp_wait_deps(CALL_SITE, DEPENDENCES) {}
void __kmpc_omp_taskwait_deps_51(CALL_SITE, DEPENDENCES, int32_t nowait UNUSED) {}
int32_t __kmpc_omp_taskwait(CALL_SITE) { return 0; }
int32_t __kmpc_omp_taskyield(CALL_SITE, int32_t end_part UNUSED) { return 0; }
void __kmpc_taskgroup(CALL_SITE) {}
void __kmpc_end_taskgroup(CALL_SITE) {}

int32_t __kmpc_omp_reg_task_with_affinity(CALL_SITE, struct task *task UNUSED, int32_t count UNUSED,
                                          void *list UNUSED) {
  return 0;
}

// Copies the pattern's task, in which `lower` and `upper` lie, and runs it for one range.
static void run_range(struct task *pattern, uint64_t *lower, uint64_t *upper, uint64_t first,
                      uint64_t last, duplicate_fn duplicate) {
  uint64_t bytes = header_of(pattern)->bytes;
  struct header *header = __builtin_memcpy(heap_allocate(bytes), header_of(pattern), bytes);
  struct task *task = (struct task *)(header + 1);
  task->shared = (char *)task + ((char *)pattern->shared - (char *)pattern);
  *(uint64_t *)((char *)task + ((char *)lower - (char *)pattern)) = first;
  *(uint64_t *)((char *)task + ((char *)upper - (char *)pattern)) = last;
  if (duplicate)
    duplicate(task, pattern, last == *upper);
  submit(task);
}

void __kmpc_taskloop_5(CALL_SITE, struct task *pattern, int32_t condition UNUSED, uint64_t *lower,
                       uint64_t *upper, int64_t step UNUSED, int32_t no_group UNUSED,
                       int32_t schedule, uint64_t amount, int32_t strict, duplicate_fn duplicate) {
  uint64_t left = (int64_t)*upper < (int64_t)*lower ? 0 : *upper - *lower + 1;
  amount = amount ?: 1;
  bool exact = strict && schedule == GRAIN_SIZE;
  uint64_t tasks = schedule == TASK_COUNT   ? amount
                   : schedule == GRAIN_SIZE ? left / amount ?: 1
                                            : 1;
  for (uint64_t first = *lower; left > 0; tasks--) {
    uint64_t count = exact ? smaller(amount, left) : divide_up(left, tasks);
    run_range(pattern, lower, upper, first, first + count - 1, duplicate);
    first += count;
    left -= count;
  }
  discard(pattern);
}

void __kmpc_taskloop(CALL_SITE, struct task *pattern, int32_t condition, uint64_t *lower,
                     uint64_t *upper, int64_t step, int32_t no_group, int32_t schedule,
                     uint64_t amount, duplicate_fn duplicate) {
  __kmpc_taskloop_5(location, caller, pattern, condition, lower, upper, step, no_group, schedule,
                    amount, false, duplicate);
}

// The tasks of a reduction follow each other on one thread, so they work on its item itself.
void *__kmpc_taskred_init(int32_t caller UNUSED, int32_t count UNUSED, void *items) {
  return items;
}

void *__kmpc_taskred_modifier_init(CALL_SITE, int32_t is_worksharing UNUSED, int32_t count UNUSED,
                                   void *items) {
  return items;
}

void __kmpc_task_reduction_modifier_fini(CALL_SITE, int32_t is_worksharing UNUSED) {}

void *__kmpc_task_reduction_get_th_data(int32_t caller UNUSED, void *group UNUSED, void *item) {
  return item;
}
