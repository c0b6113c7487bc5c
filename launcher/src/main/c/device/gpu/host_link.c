// What Gantry's host gives an image beyond LLVM's environment, and how a kernel says why it stops.
#include "runtime.h"

struct host_link __gantry_host_link;

NO_INLINE void fail(enum failure failure, uint64_t detail) {
  volatile struct failure_report *report = __gantry_host_link.report;
  if (report) {
    report->detail = detail;
    __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_SYSTEM);
    report->failure = failure;
    __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_SYSTEM);
  }
  __builtin_trap();
}

void __kmpc_error(const void *location UNUSED, int32_t severity, const char *message UNUSED) {
  enum { FATAL = 2 };
  if (severity == FATAL)
    fail(FAILURE_ERROR_DIRECTIVE, 0);
}
