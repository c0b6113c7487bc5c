// The asynchronous memory routines, each as a target task of libomp's.
#include "omptarget.h"
#include <stdlib.h>
#include <string.h>

enum { TASK_TIED = 0x1 };

struct task {
  void *shared;
  int32_t (*routine)(int32_t thread, struct task *);
  int32_t part;
  void *compiler_data[2];
};

LIBOMP struct task *__kmpc_omp_target_task_alloc(struct location *, int32_t thread, int32_t flags,
                                                 size_t task_size, size_t shared_size,
                                                 int32_t (*routine)(int32_t, struct task *),
                                                 int64_t device);
LIBOMP int32_t __kmpc_omp_task_with_deps(struct location *, int32_t thread, struct task *,
                                         int32_t count, struct dependence *,
                                         int32_t unaliased_count, struct dependence *);

enum { VOLUME, TO_OFFSETS, FROM_OFFSETS, TO_EXTENTS, FROM_EXTENTS, SHAPE_ARRAYS };

// Everything is copied, as the caller's arrays may be gone by the time the task runs.
struct job {
  enum { COPY, COPY_RECTANGLE, FILL } kind;
  uint64_t caller;
  void *to;
  const void *from;
  size_t size, to_offset, from_offset;
  int to_device, from_device, value, rank;
  size_t shape[SHAPE_ARRAYS][MAX_DIMENSIONS];
};

static struct location nowhere = {{0, 2, 0, 0}, ";unknown;unknown;0;0;;"};

static int run_job(const struct job *job) {
  caller = job->caller;
  switch (job->kind) {
  case COPY:
    return copy_bytes(job->to, job->from, job->size, job->to_offset, job->from_offset,
                      job->to_device, job->from_device);
  case COPY_RECTANGLE:
    return copy_rectangle(job->to, job->from, job->size, job->rank, job->shape[VOLUME],
                          job->shape[TO_OFFSETS], job->shape[FROM_OFFSETS], job->shape[TO_EXTENTS],
                          job->shape[FROM_EXTENTS], job->to_device, job->from_device);
  default:
    return fill_bytes(job->to, job->value, job->size, job->to_device) ? OFFLOAD_SUCCESS
                                                                      : OFFLOAD_FAIL;
  }
}

static int32_t run_task(int32_t thread, struct task *task) {
  (void)thread;
  run_job(task->shared);
  return 0;
}

// A depend object points to its dependences, and the entry before the first holds their number.
static struct dependence *gather(int object_count, struct dependence *const *objects,
                                 int32_t *count) {
  *count = 0;
  for (int object = 0; object < object_count; object++)
    *count += (int32_t)objects[object][-1].address;
  struct dependence *all = calloc((size_t)*count + 1, sizeof *all), *next = all;
  if (!all)
    fatal("out of memory for a task's dependences");
  for (int object = 0; object < object_count; object++)
    next = mempcpy(next, objects[object], (size_t)objects[object][-1].address * sizeof *all);
  return all;
}

static bool is_in_range(const void *base, size_t offset, size_t size, int device) {
  size_t end = offset + size < size ? SIZE_MAX : offset + size;
  return is_host(device) || call_java(OP_CHECK_RANGE, device, WORD(base), (int64_t)end, 0, 0) == 0;
}

// What can be seen to fail is refused now, while the caller can still be told.
static int submit(const struct job *job, int object_count, struct dependence *const *objects) {
  if (object_count < 0 || (object_count > 0 && !objects)) {
    print_error("an asynchronous routine got %d depend objects and no list of them "
                "[OL_ERRC_INVALID_ARGUMENT]",
                object_count);
    return OFFLOAD_FAIL;
  }
  if (!__kmpc_omp_target_task_alloc ||
      (job->size > 0 && (!job->to || (job->kind != FILL && !job->from))))
    return run_job(job);
  if (job->size > 0 && (!is_in_range(job->to, job->to_offset, job->size, job->to_device) ||
                        (job->kind != FILL &&
                         !is_in_range(job->from, job->from_offset, job->size, job->from_device))))
    return OFFLOAD_FAIL;
  size_t job_size = job->kind == COPY_RECTANGLE ? sizeof *job : offsetof(struct job, shape);
  int32_t thread = __kmpc_global_thread_num(&nowhere), count;
  struct task *task = __kmpc_omp_target_task_alloc(&nowhere, thread, TASK_TIED, sizeof *task,
                                                   job_size, run_task, DEFAULT_DEVICE);
  memcpy(task->shared, job, job_size);
  struct dependence *dependences = gather(object_count, objects, &count);
  __kmpc_omp_task_with_deps(&nowhere, thread, task, count, dependences, 0, NULL);
  free(dependences);
  return OFFLOAD_SUCCESS;
}

EXPORT int omp_target_memcpy_async(void *to, const void *from, size_t size, size_t to_offset,
                                   size_t from_offset, int to_device, int from_device,
                                   int object_count, struct dependence **objects) {
  struct job job = {.kind = COPY,
                    .caller = CALLER,
                    .to = to,
                    .from = from,
                    .size = size,
                    .to_offset = to_offset,
                    .from_offset = from_offset,
                    .to_device = to_device,
                    .from_device = from_device};
  return submit(&job, object_count, objects);
}

EXPORT int omp_target_memcpy_rect_async(void *to, const void *from, size_t element_size, int rank,
                                        const size_t *volume, const size_t *to_offsets,
                                        const size_t *from_offsets, const size_t *to_extents,
                                        const size_t *from_extents, int to_device, int from_device,
                                        int object_count, struct dependence **objects) {
  const size_t *shape[SHAPE_ARRAYS] = {volume, to_offsets, from_offsets, to_extents, from_extents};
  struct job job = {.kind = COPY_RECTANGLE,
                    .caller = CALLER,
                    .to = to,
                    .from = from,
                    .size = element_size,
                    .to_device = to_device,
                    .from_device = from_device,
                    .rank = rank};
  for (int array = 0; array < SHAPE_ARRAYS; array++) {
    // The synchronous form answers the query for the rank, and explains a bad argument.
    if (!to || !from || element_size == 0 || rank < 1 || rank > MAX_DIMENSIONS || !shape[array])
      return copy_rectangle(to, from, element_size, rank, volume, to_offsets, from_offsets,
                            to_extents, from_extents, to_device, from_device);
    memcpy(job.shape[array], shape[array], (size_t)rank * sizeof(size_t));
  }
  return submit(&job, object_count, objects);
}

EXPORT void *omp_target_memset_async(void *address, int value, size_t size, int device,
                                     int object_count, struct dependence **objects) {
  struct job job = {.kind = FILL,
                    .caller = CALLER,
                    .to = address,
                    .size = size,
                    .to_device = device,
                    .value = value};
  return submit(&job, object_count, objects) == OFFLOAD_SUCCESS ? address : NULL;
}
