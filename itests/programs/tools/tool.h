// Makes the program its own OMPT tool. It defines set_callbacks, and may define at_tool_end.
#pragma once

#include "check.h"
#include <omp-tools.h>

#pragma clang diagnostic ignored "-Wunused-parameter"

static ompt_set_callback_t set_callback;
static void (*at_tool_end)(void);
static void set_callbacks(void);

#define ON(event, function)                                                                        \
  set_callback(ompt_callback_##event, (ompt_callback_t)(ompt_callback_##event##_t){function})

#define INITIALIZE_PARAMETERS                                                                      \
  int device, const char *type, ompt_device_t *handle, ompt_function_lookup_t lookup,              \
      const char *documentation
#define TARGET_PARAMETERS                                                                          \
  ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device, ompt_data_t *task,               \
      ompt_data_t *target_task, ompt_data_t *target, const void *code
#define DATA_PARAMETERS                                                                            \
  ompt_scope_endpoint_t endpoint, ompt_data_t *target_task, ompt_data_t *target, ompt_id_t *id,    \
      ompt_target_data_op_t kind, void *from, int from_device, void *to, int to_device,            \
      size_t bytes, const void *code

static int start_tool(ompt_function_lookup_t lookup, int host, ompt_data_t *data) {
  set_callback = (ompt_set_callback_t)lookup("ompt_set_callback");
  set_callbacks();
  return 1;
}

static void stop_tool(ompt_data_t *data) {
  if (at_tool_end)
    at_tool_end();
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
  static ompt_start_tool_result_t result = {start_tool, stop_tool, {0}};
  return &result;
}
