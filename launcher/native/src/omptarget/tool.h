// What the callbacks and the tracing interface of a native tool share.
#pragma once

#include "omptarget.h"
#include <omp-tools.h>

// tool_tracing.c
// Returns the handle by which a tool names a device.
ompt_device_t *trace_add_device(int number, int processors);
ompt_interface_fn_t trace_look_up(const char *name);
// Keeps a record if the tool has asked for its type, which is given in both forms.
void trace_record(int device, ompt_callbacks_t with_endpoints, ompt_callbacks_t older,
                  ompt_record_ompt_t *record);
void trace_flush(int device);
