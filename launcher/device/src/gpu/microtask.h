// Calls a region's outlined function, which takes each shared variable as a parameter of its own.
#pragma once

#include "runtime.h"

enum { MAX_ARGUMENTS = 64 };

// Each of these stands for the first so many of a list.
// clang-format off
#define FIRST_0(each, from)
#define FIRST_1(each, from) , each(from)
#define FIRST_2(each, from) FIRST_1(each, from) FIRST_1(each, from + 1)
#define FIRST_3(each, from) FIRST_2(each, from) FIRST_1(each, from + 2)
#define FIRST_4(each, from) FIRST_2(each, from) FIRST_2(each, from + 2)
#define FIRST_5(each, from) FIRST_4(each, from) FIRST_1(each, from + 4)
#define FIRST_6(each, from) FIRST_4(each, from) FIRST_2(each, from + 4)
#define FIRST_7(each, from) FIRST_4(each, from) FIRST_3(each, from + 4)
#define FIRST_8(each, from) FIRST_4(each, from) FIRST_4(each, from + 4)
#define EIGHTS_0(each)
#define EIGHTS_1(each) FIRST_8(each, 0)
#define EIGHTS_2(each) EIGHTS_1(each) FIRST_8(each, 8)
#define EIGHTS_3(each) EIGHTS_2(each) FIRST_8(each, 16)
#define EIGHTS_4(each) EIGHTS_3(each) FIRST_8(each, 24)
#define EIGHTS_5(each) EIGHTS_4(each) FIRST_8(each, 32)
#define EIGHTS_6(each) EIGHTS_5(each) FIRST_8(each, 40)
#define EIGHTS_7(each) EIGHTS_6(each) FIRST_8(each, 48)
#define EIGHTS_8(each) EIGHTS_7(each) FIRST_8(each, 56)

#define TYPE(index) void *
#define VALUE(index) arguments[index]
#define CALL(eights, ones)                                                                         \
  case 8 * eights + ones:                                                                          \
    return ((void (*)(int32_t *, int32_t * EIGHTS_##eights(TYPE) FIRST_##ones(TYPE, 0)))outlined)( \
        &thread, &zero EIGHTS_##eights(VALUE) FIRST_##ones(VALUE, 8 * eights));
#define CALLS(eights)                                                                              \
  CALL(eights, 0) CALL(eights, 1) CALL(eights, 2) CALL(eights, 3)                                  \
  CALL(eights, 4) CALL(eights, 5) CALL(eights, 6) CALL(eights, 7)

INLINE void call_outlined(void *outlined, int32_t thread, void **arguments, uint64_t count) {
  int32_t zero = 0;
  // This adds 0, which shows only after inlining. Before that, the optimiser would list all regions
  // here as callees, and one nested region would make the caller recursive for every kernel.
  outlined = (char *)outlined + (count >> 32);
  switch (count) {
    CALLS(0) CALLS(1) CALLS(2) CALLS(3) CALLS(4) CALLS(5) CALLS(6) CALLS(7) CALL(8, 0)
  default:
    fail(FAILURE_TOO_MANY_ARGUMENTS, count);
  }
}
// clang-format on
