// Does for a tool from a bundle what libomp does for its own: starts it, keeps its callbacks,
// answers its lookups and finalizes it.
#include "bridge.h"
#include <sched.h>
#include <unistd.h>

// libomp gives its tool this version, which is that of OMPT's first preview.
enum { OPENMP_VERSION = 201611, CALLBACK_COUNT = ompt_callback_error + 1 };

// dev.gantry.ompt.Bridge writes the same words.
struct start_request {
  ompt_start_tool_result_t *(*start_tool)(unsigned version, const char *runtime);
  int64_t host;
  int64_t accepted;
};

static _Atomic ompt_callback_t callbacks[CALLBACK_COUNT];
static ompt_start_tool_result_t *_Atomic running;
static atomic_bool ending;
static int initial_device;

static bool is_device_event(ompt_callbacks_t event) {
  switch (event) {
  case ompt_callback_device_initialize:
  case ompt_callback_device_finalize:
  case ompt_callback_device_load:
  case ompt_callback_device_unload:
  case ompt_callback_target:
  case ompt_callback_target_emi:
  case ompt_callback_target_data_op:
  case ompt_callback_target_data_op_emi:
  case ompt_callback_target_submit:
  case ompt_callback_target_submit_emi:
    return true;
  default:
    return false;
  }
}

// libomp gives the host's events only to the one tool that it has started.
static ompt_set_result_t set_callback(ompt_callbacks_t event, ompt_callback_t function) {
  if (event < ompt_callback_thread_begin || (int)event >= CALLBACK_COUNT)
    return ompt_set_error;
  if (!is_device_event(event))
    return ompt_set_never;
  callbacks[event] = function;
  return ompt_set_always;
}

static int get_callback(ompt_callbacks_t event, ompt_callback_t *function) {
  ompt_callback_t found = is_device_event(event) ? callbacks[event] : NULL;
  if (found)
    *function = found;
  return found != NULL;
}

// libomp's word for a task is its own tool's, so this tool has one for all of a thread's tasks.
static ompt_data_t *get_task_data(void) {
  static __thread ompt_data_t data;
  return &data;
}

static struct tool_source source = {NULL, get_task_data};

static ompt_data_t *get_thread_data(void) {
  static __thread ompt_data_t data;
  return &data;
}

static uint64_t get_unique_id(void) {
  static _Atomic uint64_t last;
  return ++last;
}

static int get_num_devices(void) {
  int seen = trace_device_count();
  return seen > initial_device ? seen : initial_device;
}

static int get_num_procs(void) { return (int)sysconf(_SC_NPROCESSORS_ONLN); }

static int get_proc_id(void) { return sched_getcpu(); }

// Only libomp could answer the next ones, so each says that there is no information.
static int get_state(ompt_wait_id_t *wait_id) {
  (void)wait_id;
  return ompt_state_undefined;
}

static int enumerate_states(int current, int *next, const char **name) {
  (void)current, (void)next, (void)name;
  return 0;
}

static int enumerate_mutex_impls(int current, int *next, const char **name) {
  (void)current, (void)next, (void)name;
  return 0;
}

static int get_parallel_info(int level, ompt_data_t **parallel, int *team_size) {
  (void)level, (void)parallel, (void)team_size;
  return 0;
}

static int get_task_info(int level, int *flags, ompt_data_t **task, ompt_frame_t **frame,
                         ompt_data_t **parallel, int *thread) {
  (void)level, (void)flags, (void)task, (void)frame, (void)parallel, (void)thread;
  return 0;
}

static int get_task_memory(void **address, size_t *size, int block) {
  (void)block;
  *address = NULL;
  *size = 0;
  return 0;
}

static int get_num_places(void) { return 0; }

static int get_place_num(void) { return -1; }

static int get_place_proc_ids(int place, int room, int *ids) {
  (void)place, (void)room, (void)ids;
  return 0;
}

static int get_partition_place_nums(int room, int *places) {
  (void)room, (void)places;
  return 0;
}

// Java calls it when the tool has heard of every device's end. The tool may do so at any time.
static void finalize_tool(void) {
  if (atomic_exchange(&ending, true))
    return;
  source.get_callback = NULL;
  await_other_deliveries();
  ompt_start_tool_result_t *tool = atomic_exchange(&running, NULL);
  for (int device = 0; device < trace_device_count(); device++) {
    ompt_callback_device_finalize_t finalize =
        (ompt_callback_device_finalize_t)callbacks[ompt_callback_device_finalize];
    if (trace_end_device(device) && finalize)
      finalize(device);
  }
  if (tool && tool->finalize)
    tool->finalize(&tool->tool_data);
}

static ompt_interface_fn_t look_up(const char *name) {
  OFFER(set_callback);
  OFFER(get_callback);
  OFFER(get_thread_data);
  OFFER(get_unique_id);
  OFFER(get_num_devices);
  OFFER(get_target_info);
  OFFER(get_num_procs);
  OFFER(get_proc_id);
  OFFER(finalize_tool);
  OFFER(get_state);
  OFFER(enumerate_states);
  OFFER(enumerate_mutex_impls);
  OFFER(get_parallel_info);
  OFFER(get_task_info);
  OFFER(get_task_memory);
  OFFER(get_num_places);
  OFFER(get_place_num);
  OFFER(get_place_proc_ids);
  OFFER(get_partition_place_nums);
  return NULL;
}

EXPORT void gantry_ompt_start(struct start_request *request) {
  initial_device = (int)request->host;
  ompt_start_tool_result_t *tool = request->start_tool(OPENMP_VERSION, "Gantry");
  running = tool;
  request->accepted = tool && tool->initialize &&
                      tool->initialize(look_up, initial_device, &tool->tool_data) && !ending;
  if (request->accepted) {
    source.get_callback = get_callback;
    gantry_ompt_follow(&source);
  } else {
    running = NULL;
  }
}

EXPORT void gantry_ompt_finalize(void *unused) {
  (void)unused;
  finalize_tool();
}
