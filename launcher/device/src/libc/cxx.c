// What C++ code calls in libstdc++, under its mangled names. A GPU has no exceptions, so where the
// library would throw, the kernel ends and the host names the exception.
#include "libc.h"

#define FAILS(symbol, cause, ...)                                                                  \
  REPLACEABLE _Noreturn void symbol(__VA_ARGS__) { __gantry_fail(cause); }
#define THROWS(symbol, exception, ...) FAILS(symbol, "it throws std::" #exception, __VA_ARGS__)
#define WHAT const char *what UNUSED

FAILS(__cxa_pure_virtual, "it calls a pure virtual function", void)
FAILS(__cxa_deleted_virtual, "it calls a deleted virtual function", void)
FAILS(_ZSt9terminatev, "it calls std::terminate", void)

THROWS(_ZSt17__throw_bad_allocv, bad_alloc, void)
THROWS(_ZSt28__throw_bad_array_new_lengthv, bad_array_new_length, void)
THROWS(__cxa_throw_bad_array_new_length, bad_array_new_length, void)
THROWS(_ZSt16__throw_bad_castv, bad_cast, void)
THROWS(_ZSt21__throw_bad_exceptionv, bad_exception, void)
THROWS(_ZSt25__throw_bad_function_callv, bad_function_call, void)
THROWS(_ZSt18__throw_bad_typeidv, bad_typeid, void)
THROWS(_ZSt20__throw_domain_errorPKc, domain_error, WHAT)
THROWS(_ZSt20__throw_future_errori, future_error, int code UNUSED)
THROWS(_ZSt24__throw_invalid_argumentPKc, invalid_argument, WHAT)
THROWS(_ZSt19__throw_ios_failurePKc, ios_base::failure, WHAT)
THROWS(_ZSt20__throw_length_errorPKc, length_error, WHAT)
THROWS(_ZSt19__throw_logic_errorPKc, logic_error, WHAT)
THROWS(_ZSt20__throw_out_of_rangePKc, out_of_range, WHAT)
THROWS(_ZSt24__throw_out_of_range_fmtPKcz, out_of_range, WHAT, ...)
THROWS(_ZSt22__throw_overflow_errorPKc, overflow_error, WHAT)
THROWS(_ZSt19__throw_range_errorPKc, range_error, WHAT)
THROWS(_ZSt21__throw_runtime_errorPKc, runtime_error, WHAT)
THROWS(_ZSt20__throw_system_errori, system_error, int code UNUSED)
THROWS(_ZSt23__throw_underflow_errorPKc, underflow_error, WHAT)

// With _GLIBCXX_ASSERTIONS.
FAILS(_ZSt21__glibcxx_assert_failPKciS0_S0_, "an assertion of the C++ library fails",
      const char *file UNUSED, int line UNUSED, const char *function UNUSED, WHAT)

// clang defines operator new and delete only for a source that includes <new>.
REPLACEABLE void *_Znwm(size_t bytes) {
  void *memory = malloc(bytes ?: 1);
  if (!memory)
    __gantry_fail_for_memory(bytes);
  return memory;
}

REPLACEABLE void *_Znam(size_t bytes) { return _Znwm(bytes); }
REPLACEABLE void _ZdlPv(void *memory) { free(memory); }
REPLACEABLE void _ZdaPv(void *memory) { free(memory); }
REPLACEABLE void _ZdlPvm(void *memory, size_t bytes UNUSED) { free(memory); }
REPLACEABLE void _ZdaPvm(void *memory, size_t bytes UNUSED) { free(memory); }
