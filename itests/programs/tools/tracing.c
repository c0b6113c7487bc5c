// The device tracing interface, as a profiler uses it. A buffer holds three records, so that they
// fill often.
#include "tool.h"
#include <pthread.h>

#define ENTRY_POINTS(X)                                                                            \
  X(set_trace_ompt)                                                                                \
  X(start_trace)                                                                                   \
  X(pause_trace)                                                                                   \
  X(flush_trace)                                                                                   \
  X(stop_trace)                                                                                    \
  X(get_record_ompt)                                                                               \
  X(get_record_type)                                                                               \
  X(advance_buffer_cursor) X(get_device_time) X(translate_time) X(get_device_num_procs)
#define DECLARE(name) static ompt_##name##_t name;
#define LOOK_UP(name) WANT((name = (ompt_##name##_t)lookup("ompt_" #name)) != NULL, 1);
ENTRY_POINTS(DECLARE)

enum { THREADS = 3, REGIONS = 20, MAX_QUEUES = 64 };
static ompt_device_t *traced;
static int requested, completed, targets, operations, kernels, refuses;
static ompt_device_time_t busy_until[MAX_QUEUES], last_start, last_end;

static void on_request(int device, ompt_buffer_t **buffer, size_t *bytes) {
  *bytes = refuses ? 0 : 3 * sizeof(ompt_record_ompt_t) + 5;
  *buffer = refuses ? NULL : malloc(*bytes);
  requested += !refuses;
}

static void note_work(const ompt_record_ompt_t *record, ompt_device_time_t end) {
  WANT(record->time >= busy_until[record->thread_id % MAX_QUEUES], 1);
  WANT(end >= record->time, 1);
  WANT(record->target_id != 0, 1);
  busy_until[record->thread_id % MAX_QUEUES] = end;
}

static void note(const ompt_record_ompt_t *record) {
  if (record->type == ompt_callback_target_submit_emi) {
    kernels++;
    last_start = record->time;
    note_work(record, last_end = record->record.target_kernel.end_time);
  } else if (record->type == ompt_callback_target_data_op) {
    operations++;
    note_work(record, record->record.target_data_op.end_time);
  } else {
    WANT(record->type, ompt_callback_target_emi);
    targets++;
  }
}

static void on_complete(int device, ompt_buffer_t *buffer, size_t bytes, ompt_buffer_cursor_t at,
                        int owned) {
  for (int more = bytes > 0; more; more = advance_buffer_cursor(traced, buffer, bytes, at, &at)) {
    WANT(get_record_type(buffer, at), ompt_record_ompt);
    note(get_record_ompt(buffer, at));
  }
  WANT(owned, 1);
  completed++;
  free(buffer);
}

static void on_initialize(INITIALIZE_PARAMETERS) {
  if (device != 0)
    return;
  ENTRY_POINTS(LOOK_UP)
  WANT(lookup("ompt_no_such_thing"), NULL);
  traced = handle;
  WANT(set_trace_ompt(handle, 1, ompt_callback_target_emi), ompt_set_always);
  WANT(set_trace_ompt(handle, 1, ompt_callback_target_submit_emi), ompt_set_always);
  WANT(set_trace_ompt(handle, 1, ompt_callback_target_data_op), ompt_set_always);
  WANT(set_trace_ompt(handle, 1, ompt_callback_parallel_begin), ompt_set_never);
  WANT(start_trace(handle, on_request, on_complete), 1);
}

static void judge(void) {
  WANT(kernels, 1);
  WANT(completed, requested);
  _exit(verdict());
}

static void set_callbacks(void) {
  ON(device_initialize, on_initialize);
  at_tool_end = judge;
}

static void want_flushed(int regions, int wanted_operations) {
  WANT(flush_trace(traced), 1);
  WANT(completed, requested);
  WANT(kernels, regions);
  WANT(targets, 2 * regions);
  WANT(operations, wanted_operations);
  kernels = targets = operations = 0;
}

static void *run_regions(void *unused) {
  WANT(offload(REGIONS), 1);
  return unused;
}

static void check_clock(void) {
  ompt_device_time_t before = get_device_time(traced);
  double wall_before = omp_get_wtime();
  offload(1);
  double wall_after = omp_get_wtime();
  want_flushed(1, 3);
  WANT(before <= last_start && last_end <= get_device_time(traced), 1);
  WANT(translate_time(traced, last_start) > wall_before - 1e-3, 1);
  WANT(translate_time(traced, last_end) < wall_after + 1e-3, 1);
}

int main(void) {
  WANT(offload(1), 1);
  WANT(get_device_num_procs(traced) > 0, 1);
  want_flushed(1, 3);
  check_clock();

  pthread_t threads[THREADS];
  for (int index = 0; index < THREADS; index++)
    pthread_create(&threads[index], NULL, run_regions, NULL);
  for (int index = 0; index < THREADS; index++)
    pthread_join(threads[index], NULL);
  want_flushed(THREADS * REGIONS, 3 * THREADS * REGIONS);

  WANT(pause_trace(traced, 1), 1);
  offload(2);
  WANT(pause_trace(traced, 0), 1);
  refuses = 1;
  offload(2);
  refuses = 0;
  want_flushed(0, 0);

  set_trace_ompt(traced, 0, ompt_callback_target_data_op);
  offload(1);
  WANT(stop_trace(traced), 1);
  WANT(kernels, 1);
  offload(1);
  want_flushed(1, 0);

  WANT(start_trace(NULL, on_request, on_complete), 0);
  WANT(start_trace(traced, on_request, on_complete), 1);
  offload(1); // The device's end hands this one over.
  return 3;
}
