// The numeric functions that are instructions, and so need no vendor's library.
#include "libc.h"

#define UNARY(name)                                                                                \
  REPLACEABLE double name(double x) { return __builtin_##name(x); }                                \
  REPLACEABLE float name##f(float x) { return __builtin_##name##f(x); }
#define BINARY(name)                                                                               \
  REPLACEABLE double name(double x, double y) { return __builtin_##name(x, y); }                   \
  REPLACEABLE float name##f(float x, float y) { return __builtin_##name##f(x, y); }

UNARY(ceil)
UNARY(fabs)
UNARY(floor)
UNARY(nearbyint)
UNARY(rint)
UNARY(round)
UNARY(sqrt)
UNARY(trunc)
BINARY(copysign)
BINARY(fmax)
BINARY(fmin)

REPLACEABLE double fma(double x, double y, double z) { return __builtin_fma(x, y, z); }
REPLACEABLE float fmaf(float x, float y, float z) { return __builtin_fmaf(x, y, z); }

// NVIDIA's back end lacks LLVM's intrinsics for these, which the linker gives the longer names.
#define TO_INTEGER(name, rounding)                                                                 \
  REPLACEABLE long name(double x) { return __builtin_##rounding(x); }                              \
  REPLACEABLE long name##f(float x) { return __builtin_##rounding##f(x); }                         \
  int64_t __gantry_##name##_i64_f64(double x) { return __builtin_##rounding(x); }                  \
  int64_t __gantry_##name##_i64_f32(float x) { return __builtin_##rounding##f(x); }                \
  int32_t __gantry_##name##_i32_f64(double x) { return __builtin_##rounding(x); }                  \
  int32_t __gantry_##name##_i32_f32(float x) { return __builtin_##rounding##f(x); }
TO_INTEGER(lround, round)
TO_INTEGER(llround, round)
TO_INTEGER(lrint, rint)
TO_INTEGER(llrint, rint)

REPLACEABLE int abs(int x) { return x < 0 ? -x : x; }
REPLACEABLE long labs(long x) { return x < 0 ? -x : x; }
REPLACEABLE long long llabs(long long x) { return x < 0 ? -x : x; }

// A GPU keeps no flags for floating-point exceptions, so none is ever found raised.
REPLACEABLE int feclearexcept(int exceptions UNUSED) { return 0; }
REPLACEABLE int feraiseexcept(int exceptions) { return exceptions != 0; }
REPLACEABLE int fetestexcept(int exceptions UNUSED) { return 0; }
