// Turns Java's events into the tool's callbacks and trace records.
#include "bridge.h"
#include <pthread.h>
#include <unistd.h>

enum { PATIENCE_MILLIS = 2000 };

// A construct's state. A kernel on the host device may meet another construct, hence the chain.
struct construct {
  ompt_id_t id, submit_id;
  ompt_data_t data, target_task_data, *task_data;
  int device;
  struct construct *outer;
};

static __thread struct construct *current;
static __thread ompt_id_t operation_id;

static struct tool_source *source;
static atomic_int deliveries;
static __thread int own_deliveries;

// It is asked each time, as a tool may set and clear callbacks whenever it likes.
static ompt_callback_t callback(ompt_callbacks_t event) {
  ompt_callback_t function = NULL;
  ompt_get_callback_t get = source->get_callback;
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
  ompt_callback_device_finalize_t finalize = CALLBACK(device_finalize);
  if (trace_end_device(device) && finalize)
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
  struct construct *construct = allocate(sizeof *construct);
  *construct =
      (struct construct){.id = event->scope.id,
                         .task_data = source->get_task_data ? source->get_task_data() : NULL,
                         .device = (int)event->device,
                         .outer = current};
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
                                            .src_device_num = (int)event->host,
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
    operation.dest_device_num = to_peer ? (int)event->scope.peer : (int)event->host;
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
    operation_id = ompt_id_none;
  }
}

static void on_submit(const struct tool_event *event) {
  static __thread struct construct of_launch;
  struct construct *construct = event->scope.is_in_construct ? current : &of_launch;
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

int get_target_info(uint64_t *device, ompt_id_t *target, ompt_id_t *host_op_id) {
  if (!current)
    return 0;
  *device = (uint64_t)current->device;
  *target = target_id(current);
  *host_op_id = operation_id;
  return 1;
}

void gantry_ompt_follow(struct tool_source *tool) { source = tool; }

void gantry_ompt_deliver(const struct tool_event *original) {
  // Java reuses the original if a callback causes events of its own.
  const struct tool_event event = *original;
  static void (*const handlers[])(const struct tool_event *) = {
      [EVENT_INITIALIZE] = on_device, [EVENT_FINALIZE] = on_device, [EVENT_LOAD] = on_image,
      [EVENT_UNLOAD] = on_image,      [EVENT_TARGET] = on_target,   [EVENT_DATA] = on_data,
      [EVENT_SUBMIT] = on_submit};
  int cancel_state; // Unlike a kernel, a callback may run under locks of the runtime's.
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  deliveries++;
  own_deliveries++;
  if (source->get_callback)
    handlers[event.type](&event);
  own_deliveries--;
  deliveries--;
  pthread_setcancelstate(cancel_state, NULL);
}

void await_other_deliveries(void) {
  for (int millis = 0; deliveries > own_deliveries && millis < PATIENCE_MILLIS; millis++)
    usleep(1000);
}
