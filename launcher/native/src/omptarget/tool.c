// Connects the OMPT tool that libomp has started to the ompt bundle, which makes its callbacks.
#include "omptarget.h"
#include <omp-tools.h>
#include <stdlib.h>

LIBOMP void ompt_libomp_connect(ompt_start_tool_result_t *);

// The ompt bundle's bridge.h has the same structure.
static struct tool_source {
  _Atomic ompt_get_callback_t get_callback;
  ompt_data_t *(*get_task_data)(void);
} source;

static atomic_bool connected;

static int on_connect(ompt_function_lookup_t look_up, int host, ompt_data_t *unused) {
  (void)host, (void)unused;
  source.get_task_data = (ompt_data_t * (*)(void)) look_up("ompt_get_task_data");
  source.get_callback = (ompt_get_callback_t)look_up("ompt_get_callback");
  return 1;
}

// libomp calls this when the tool has been finalized.
static void on_disconnect(ompt_data_t *unused) {
  (void)unused;
  source.get_callback = NULL;
}

void connect_tool(void) {
  static ompt_start_tool_result_t connection = {on_connect, on_disconnect, {0}};
  if (!connected && ompt_libomp_connect)
    ompt_libomp_connect(&connection);
  if (source.get_callback && offload_is_ready() && !atomic_exchange(&connected, true)) {
    call_java(OP_CONNECT_TOOL, WORD(&source), 0, 0, 0, 0);
    atexit(end_tool_after_last_binary); // For a program that closes all of its binaries.
  }
}

// Later, the tool's own static objects would be gone, and libomp would have finalized it.
void end_tool_after_last_binary(void) {
  if (connected && !is_any_binary_left() && guest_is_running() && !guest_is_interrupted())
    guest_call(OP_END_NATIVE_TOOL, 0, 0, 0, 0, 0);
}
