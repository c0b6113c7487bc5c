// Turns Java's events into the callbacks of the OMPT tool that libomp has started.
#include "tool.h"
#include <pthread.h>
#include <stdlib.h>

LIBOMP void ompt_libomp_connect(ompt_start_tool_result_t *);

// A construct's state. A kernel on the host device may meet another construct, hence the chain.
struct construct {
  ompt_id_t id, submit_id;
  ompt_data_t data, target_task_data, *task_data;
  struct construct *outer;
};

static __thread struct construct *current;
static __thread ompt_id_t operation_id;

static _Atomic ompt_get_callback_t get_callback;
static ompt_data_t *(*get_task_data)(void);
static atomic_bool connected;

// It is asked each time, as a tool may set and clear callbacks whenever it likes.
static ompt_callback_t callback(ompt_callbacks_t event) {
  ompt_callback_t function = NULL;
  ompt_get_callback_t get = get_callback;
  return get && get(event, &function) ? function : NULL;
}

#define CALLBACK(name) ((ompt_callback_##name##_t)callback(ompt_callback_##name))

static void on_device(const struct tool_event *event) {
  int device = (int)event->device;
  if (event->type == EVENT_INITIALIZE) {
    ompt_device_t *handle = trace_add_device(device, (int)event->initialize.processors);
    ompt_callback_device_initialize_t initialize = CALLBACK(device_initialize);
    if (initialize)
      initialize(device, event->initialize.type, handle, trace_look_up, NULL);
    return;
  }
  trace_flush(device);
  ompt_callback_device_finalize_t finalize = CALLBACK(device_finalize);
  if (finalize)
    finalize(device);
}

static void on_image(const struct tool_event *event) {
  ompt_callback_device_load_t load = CALLBACK(device_load);
  ompt_callback_device_unload_t unload = CALLBACK(device_unload);
  if (event->type == EVENT_LOAD && load)
    load((int)event->device, event->image.path, -1, (void *)-1, event->image.bytes,
         event->image.address, (void *)-1, event->image.id);
  if (event->type == EVENT_UNLOAD && unload)
    unload((int)event->device, event->image.id);
}

// Records carry the values that the tool has stored, by which it knows its own regions.
static ompt_id_t target_id(const struct construct *construct) {
  return !construct ? 0 : construct->data.value ?: construct->id;
}

static ompt_record_ompt_t new_record(const struct tool_event *event,
                                     const struct construct *construct) {
  return (ompt_record_ompt_t){.time = event->scope.start,
                              .thread_id = event->scope.queue + 1,
                              .target_id = target_id(construct)};
}

static void begin_construct(const struct tool_event *event) {
  struct construct *construct = malloc(sizeof *construct);
  if (!construct)
    fatal("out of memory for a tool's data");
  *construct = (struct construct){
      .id = event->scope.id, .task_data = get_task_data ? get_task_data() : NULL, .outer = current};
  // A deferred construct runs in its target task, which the tool may have marked at its creation.
  if (event->scope.kind >= ompt_target_nowait && construct->task_data)
    construct->target_task_data = *construct->task_data;
  current = construct;
}

static void on_target(const struct tool_event *event) {
  ompt_scope_endpoint_t endpoint = (ompt_scope_endpoint_t)event->scope.endpoint;
  if (endpoint == ompt_scope_begin)
    begin_construct(event);
  struct construct *construct = current;
  ompt_target_t kind = (ompt_target_t)event->scope.kind;
  int device = (int)event->device;
  const void *code = event->scope.return_address;
  ompt_id_t id = target_id(construct); // The tool may clear its value at the end.
  ompt_callback_target_emi_t with_endpoints = CALLBACK(target_emi);
  ompt_callback_target_t older = CALLBACK(target);
  if (with_endpoints)
    with_endpoints(kind, endpoint, device, construct->task_data, &construct->target_task_data,
                   &construct->data, code);
  else if (older)
    older(kind, endpoint, device, construct->task_data, construct->id, code);

  ompt_record_ompt_t record = new_record(event, construct);
  if (endpoint == ompt_scope_end) {
    record.time = event->scope.end;
    record.target_id = id;
  }
  record.record.target =
      (ompt_record_target_t){kind,
                             endpoint,
                             device,
                             construct->task_data ? construct->task_data->value : 0,
                             record.target_id,
                             code};
  trace_record(device, ompt_callback_target_emi, ompt_callback_target, &record);
  if (endpoint == ompt_scope_end) {
    current = construct->outer;
    free(construct);
  }
}

// Each kind has its own way of filling the source and the destination.
static ompt_record_target_data_op_t describe_operation(const struct tool_event *event) {
  ompt_record_target_data_op_t operation = {.optype = (ompt_target_data_op_t)event->scope.kind,
                                            .src_addr = event->scope.host_address,
                                            .src_device_num = device_count(),
                                            .dest_addr = event->scope.device_address,
                                            .dest_device_num = (int)event->device,
                                            .bytes = event->scope.bytes,
                                            .end_time = event->scope.end,
                                            .codeptr_ra = event->scope.return_address};
  if (operation.optype == ompt_target_data_transfer_from_device ||
      operation.optype == ompt_target_data_delete) {
    bool to_peer = event->scope.peer >= 0;
    operation.src_addr = event->scope.device_address;
    operation.src_device_num = (int)event->device;
    operation.dest_addr = to_peer ? event->scope.peer_address : event->scope.host_address;
    operation.dest_device_num = to_peer ? (int)event->scope.peer : device_count();
  }
  if (operation.optype == ompt_target_data_delete) {
    operation.dest_device_num = -1;
    operation.bytes = 0;
  }
  if (operation.optype == ompt_target_data_delete ||
      operation.optype == ompt_target_data_disassociate)
    operation.dest_addr = NULL;
  return operation;
}

static void on_data(const struct tool_event *event) {
  static __thread ompt_data_t routine_data, routine_task_data;
  struct construct *construct = event->scope.is_in_construct ? current : NULL;
  ompt_scope_endpoint_t endpoint = (ompt_scope_endpoint_t)event->scope.endpoint;
  ompt_record_target_data_op_t op = describe_operation(event);
  if (endpoint == ompt_scope_begin) {
    operation_id = event->scope.id;
    routine_data = routine_task_data = (ompt_data_t){0};
  }
  op.host_op_id = operation_id;
  ompt_callback_target_data_op_emi_t with_endpoints = CALLBACK(target_data_op_emi);
  ompt_callback_target_data_op_t older = CALLBACK(target_data_op);
  if (with_endpoints)
    with_endpoints(endpoint, construct ? &construct->target_task_data : &routine_task_data,
                   construct ? &construct->data : &routine_data, &operation_id, op.optype,
                   op.src_addr, op.src_device_num, op.dest_addr, op.dest_device_num, op.bytes,
                   op.codeptr_ra);
  else if (older && endpoint == ompt_scope_end)
    older(construct ? construct->id : 0, op.host_op_id, op.optype, op.src_addr, op.src_device_num,
          op.dest_addr, op.dest_device_num, op.bytes, op.codeptr_ra);
  if (endpoint == ompt_scope_end) {
    ompt_record_ompt_t record = new_record(event, construct);
    record.record.target_data_op = op;
    trace_record((int)event->device, ompt_callback_target_data_op_emi, ompt_callback_target_data_op,
                 &record);
  }
}

static void on_submit(const struct tool_event *event) {
  static __thread struct construct of_kernel_language;
  struct construct *construct = event->scope.is_in_construct ? current : &of_kernel_language;
  ompt_scope_endpoint_t endpoint = (ompt_scope_endpoint_t)event->scope.endpoint;
  unsigned teams = (unsigned)event->scope.requested_teams;
  if (endpoint == ompt_scope_begin)
    construct->submit_id = event->scope.id;
  ompt_id_t id = construct->submit_id;
  ompt_callback_target_submit_emi_t with_endpoints = CALLBACK(target_submit_emi);
  ompt_callback_target_submit_t older = CALLBACK(target_submit);
  if (with_endpoints)
    with_endpoints(endpoint, &construct->data, &construct->submit_id, teams);
  else if (older && endpoint == ompt_scope_begin)
    older(construct->id, id, teams);
  if (endpoint == ompt_scope_end) {
    ompt_record_ompt_t record = new_record(event, construct);
    record.record.target_kernel = (ompt_record_target_kernel_t){
        id, teams, (unsigned)event->scope.granted_teams, event->scope.end};
    trace_record((int)event->device, ompt_callback_target_submit_emi, ompt_callback_target_submit,
                 &record);
  }
}

static void dispatch(void *argument) {
  // Java reuses the original if a callback causes events of its own.
  const struct tool_event event = *(const struct tool_event *)argument;
  static void (*const handlers[])(const struct tool_event *) = {
      [EVENT_INITIALIZE] = on_device, [EVENT_FINALIZE] = on_device, [EVENT_LOAD] = on_image,
      [EVENT_UNLOAD] = on_image,      [EVENT_TARGET] = on_target,   [EVENT_DATA] = on_data,
      [EVENT_SUBMIT] = on_submit};
  int cancel_state; // Unlike a kernel, a callback may run under locks of the runtime's.
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  if (get_callback)
    handlers[event.type](&event);
  pthread_setcancelstate(cancel_state, NULL);
}

static void deliver(struct tool_event *event) { guest_call_as_program(dispatch, event); }

static int on_connect(ompt_function_lookup_t look_up, int host, ompt_data_t *unused) {
  (void)host, (void)unused;
  get_task_data = (ompt_data_t * (*)(void)) look_up("ompt_get_task_data");
  get_callback = (ompt_get_callback_t)look_up("ompt_get_callback");
  return 1;
}

// libomp calls this when the tool has been finalized.
static void on_disconnect(ompt_data_t *unused) {
  (void)unused;
  get_callback = NULL;
}

void connect_tool(void) {
  static ompt_start_tool_result_t connection = {on_connect, on_disconnect, {0}};
  if (!connected && ompt_libomp_connect)
    ompt_libomp_connect(&connection);
  if (get_callback && offload_is_ready() && !atomic_exchange(&connected, true)) {
    call_java(OP_CONNECT_TOOL, WORD(deliver), 0, 0, 0, 0);
    atexit(end_tool_after_last_binary); // For a program that closes all of its binaries.
  }
}

// Later, the tool's own static objects would be gone, and libomp would have finalized it.
void end_tool_after_last_binary(void) {
  if (connected && !is_any_binary_left() && guest_is_running() && !guest_is_interrupted())
    guest_call(OP_END_NATIVE_TOOL, 0, 0, 0, 0, 0);
}
