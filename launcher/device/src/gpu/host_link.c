// What Gantry's host gives an image beyond LLVM's environment, and how a kernel says why it stops.
#include "../failure.h"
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

NO_INLINE void __gantry_fail(const char *cause) {
  volatile struct failure_report *report = __gantry_host_link.report;
  uint32_t length = 0;
  for (; report && length < sizeof report->words && cause[length]; length++)
    report->words[length] = cause[length];
  fail(FAILURE_IN_WORDS, length);
}

void __gantry_fail_for_memory(uint64_t bytes) { fail(FAILURE_HEAP_EXHAUSTED, bytes); }

void __kmpc_error(const void *location UNUSED, int32_t severity, const char *message UNUSED) {
  enum { FATAL = 2 };
  if (severity == FATAL)
    fail(FAILURE_ERROR_DIRECTIVE, 0);
}
