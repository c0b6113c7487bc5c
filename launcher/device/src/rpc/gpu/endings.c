// exit, abort and assert.
#include "streams.h"

_Noreturn static void end_program(enum opcode opcode, int status) {
  gantry_rpc_call call;
  gantry_rpc_open(&call, opcode);
  gantry_rpc_send(&call, NULL, 0);
  gantry_rpc_receive(&call, NULL, 0);
  SEND_WORDS(&call, status);
  gantry_rpc_close(&call);
  __builtin_trap();
}

REPLACEABLE _Noreturn void exit(int status) { end_program(LIBC_EXIT, status); }
REPLACEABLE _Noreturn void abort(void) { end_program(LIBC_ABORT, 0); }

// Thousands of threads may fail together, so one of each warp speaks.
REPLACEABLE _Noreturn void __assert_fail(const char *condition, const char *file, unsigned line,
                                         const char *function) {
  bool speaks = own_lane() == first_lane(active_lanes());
  fprintf(STDERR, speaks ? "%s:%u: %s: Assertion `%s' failed.\n" : "", file, line, function,
          condition);
  abort();
}
