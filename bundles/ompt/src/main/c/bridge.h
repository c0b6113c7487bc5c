// OMPT for one C tool. The interface's functions have no parameter that tells tools apart, so each
// tool gets its own copy of this library.
#pragma once

#include <omp-tools.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

// For a lookup function whose parameter is called `name`.
#define OFFER(function)                                                                            \
  if (name && strcmp(name, "ompt_" #function) == 0)                                                \
    return (ompt_interface_fn_t)(ompt_##function##_t) { function }

static inline void *allocate(size_t bytes) {
  void *memory = malloc(bytes);
  if (!memory) {
    fputs("gantry: error: out of memory for a tool's data\n", stderr);
    fflush(NULL);
    _Exit(EXIT_FAILURE);
  }
  return memory;
}

// Where a tool keeps its callbacks. libomptarget's tool.c has the same structure, for libomp's
// tool.
struct tool_source {
  _Atomic ompt_get_callback_t get_callback; // Null once the tool has been finalized.
  ompt_data_t *(*get_task_data)(void);
};

// dev.gantry.ompt.NativeTool writes the same words.
enum event_type {
  EVENT_INITIALIZE,
  EVENT_FINALIZE,
  EVENT_LOAD,
  EVENT_UNLOAD,
  EVENT_TARGET,
  EVENT_DATA,
  EVENT_SUBMIT,
};

struct tool_event {
  int64_t type, device, host;
  union {
    struct {
      const char *type;
      int64_t processors;
    } initialize;
    struct {
      uint64_t id;
      const char *path;
      void *address;
      uint64_t bytes;
    } image;
    struct {
      int64_t endpoint, kind; // With OMPT's values.
      uint64_t id, is_in_construct, queue, start, end;
      const void *return_address;
      union {
        struct {
          void *host_address, *device_address;
          uint64_t bytes;
          int64_t peer; // -1 if there is none.
          void *peer_address;
        };
        struct {
          uint64_t requested_teams, granted_teams;
        };
      };
    } scope;
  };
};

// callbacks.c
EXPORT void gantry_ompt_follow(struct tool_source *source);
EXPORT void gantry_ompt_deliver(const struct tool_event *event);
// Waits a while for the events that other threads are delivering.
void await_other_deliveries(void);
int get_target_info(uint64_t *device, ompt_id_t *target_id, ompt_id_t *host_op_id);

// tracing.c
// Returns the handle by which a tool names a device.
ompt_device_t *trace_add_device(int number, int processors);
// Hands back its buffer. Returns false if the device has ended before, or was never added.
bool trace_end_device(int number);
// Returns one more than the highest number of a device.
int trace_device_count(void);
ompt_interface_fn_t trace_look_up(const char *name);
// Keeps a record if the tool has asked for its type, which is given in both forms.
void trace_record(int device, ompt_callbacks_t with_endpoints, ompt_callbacks_t older,
                  ompt_record_ompt_t *record);
