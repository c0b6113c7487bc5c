// A native tool that prints every device callback. Addresses and identifiers are left out, so that
// two runtimes can be compared. With OLD_CALLBACKS set it takes the forms without begin and end.
#include <omp-tools.h>
#include <stdio.h>
#include <stdlib.h>

static const char *null_or_not(const void *pointer) { return pointer ? "set" : "null"; }

static void on_initialize(int device, const char *type, ompt_device_t *handle,
                          ompt_function_lookup_t lookup, const char *documentation) {
  (void)documentation, (void)lookup;
  printf("initialize %d, type %s, handle %s\n", device, null_or_not(type), null_or_not(handle));
}

static void on_finalize(int device) { printf("finalize %d\n", device); }

static void on_load(int device, const char *file, int64_t offset, void *address_in_file,
                    size_t bytes, void *on_host, void *on_device, uint64_t module) {
  (void)file, (void)offset, (void)address_in_file, (void)on_device, (void)module;
  printf("load %d, %s, image %s\n", device, bytes ? "some bytes" : "empty", null_or_not(on_host));
}

static void on_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
                      ompt_data_t *task, ompt_data_t *target_task, ompt_data_t *target,
                      const void *code) {
  static uint64_t count;
  if (endpoint == ompt_scope_begin)
    target->value = ++count;
  printf("target %lu, kind %d, endpoint %d, device %d, task %s, target task %s, code %s\n",
         target->value, kind, endpoint, device, null_or_not(task), null_or_not(target_task),
         null_or_not(code));
}

static void on_data(ompt_scope_endpoint_t endpoint, ompt_data_t *target_task, ompt_data_t *target,
                    ompt_id_t *id, ompt_target_data_op_t kind, void *from, int from_device,
                    void *to, int to_device, size_t bytes, const void *code) {
  static uint64_t count;
  (void)target_task;
  if (endpoint == ompt_scope_begin)
    *id = ++count;
  printf("  data %lu of %lu, kind %d, endpoint %d, %s on %d to %s on %d, %zu bytes, code %s\n", *id,
         target ? target->value : 0, kind, endpoint, null_or_not(from), from_device,
         null_or_not(to), to_device, bytes, null_or_not(code));
}

static void on_submit(ompt_scope_endpoint_t endpoint, ompt_data_t *target, ompt_id_t *id,
                      unsigned teams) {
  if (endpoint == ompt_scope_begin)
    *id = 7;
  printf("  submit %lu of %lu, endpoint %d, %u teams\n", *id, target->value, endpoint, teams);
}

// Only a region's identifier is compared: LLVM gives a data directive none.
static __thread ompt_id_t current;

static void on_old_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
                          ompt_data_t *task, ompt_id_t id, const void *code) {
  printf("target, kind %d, endpoint %d, device %d, task %s, %s, code %s\n", kind, endpoint, device,
         null_or_not(task),
         kind != ompt_target ? "directive"
         : id == current     ? "same"
                             : "new",
         null_or_not(code));
  current = endpoint == ompt_scope_begin ? id : 0;
}

static void on_old_data(ompt_id_t target, ompt_id_t id, ompt_target_data_op_t kind, void *from,
                        int from_device, void *to, int to_device, size_t bytes, const void *code) {
  // LLVM gives an allocation no result.
  (void)target;
  printf("  data %d, kind %d, %s on %d to %s on %d, %zu bytes, code %s\n", id != 0, kind,
         null_or_not(from), from_device, kind == ompt_target_data_alloc ? "new" : null_or_not(to),
         to_device, bytes, null_or_not(code));
}

static void on_old_submit(ompt_id_t target, ompt_id_t id, unsigned teams) {
  printf("  submit %d of %d, %u teams\n", id != 0, target == current, teams);
}

static int start(ompt_function_lookup_t lookup, int host, ompt_data_t *data) {
  (void)host, (void)data;
  ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
#define SET(event, function) set(ompt_callback_##event, (ompt_callback_t)function)
  SET(device_initialize, on_initialize);
  SET(device_finalize, on_finalize);
  SET(device_load, on_load);
  if (getenv("OLD_CALLBACKS")) {
    SET(target, on_old_target);
    SET(target_data_op, on_old_data);
    SET(target_submit, on_old_submit);
  } else {
    SET(target_emi, on_target);
    SET(target_data_op_emi, on_data);
    SET(target_submit_emi, on_submit);
  }
  return 1;
}

static void stop(ompt_data_t *data) {
  (void)data;
  puts("the tool ends");
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
  (void)version, (void)runtime;
  static ompt_start_tool_result_t result = {start, stop, {0}};
  return &result;
}
