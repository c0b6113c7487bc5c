// The elemental intrinsics that need no vendor's library, and what flang's checks call.
#include "runtime.h"

// A double holds every float, and its subnormals as normal numbers.
INLINE int exponent_of(double x) {
  enum { BIAS = 1022, SCALE = 64 };
  bool is_subnormal = __builtin_fabs(x) < __DBL_MIN__;
  uint64_t bits = __builtin_bit_cast(uint64_t, is_subnormal ? x * 0x1p64 : x);
  return x == 0 ? 0 : (int)(bits >> 52 & 0x7FF) - BIAS - (is_subnormal ? SCALE : 0);
}

INLINE double scale(double x, int64_t by) {
  enum { ENOUGH = 5000 };
  return __builtin_ldexp(x, by > ENOUGH ? ENOUGH : by < -ENOUGH ? -ENOUGH : by);
}

INLINE double fraction_of(double x) {
  return __builtin_isfinite(x) ? scale(x, -exponent_of(x)) : __builtin_nan("");
}

#define POWER(name, type, integer)                                                                 \
  __attribute__((always_inline)) type RUNTIME(name)(type base, integer exponent) {                 \
    type result = 1;                                                                               \
    for (uint64_t left = exponent < 0 ? -(uint64_t)exponent : (uint64_t)exponent; left;            \
         left >>= 1, base *= base)                                                                 \
      result = left & 1 ? result * base : result;                                                  \
    return exponent < 0 ? 1 / result : result;                                                     \
  }

#define REAL_KIND(kind, type, digits, tiny)                                                        \
  POWER(FPow##kind##i, type, int32_t)                                                              \
  POWER(FPow##kind##k, type, int64_t)                                                              \
  int32_t RUNTIME(Exponent##kind##_4)(type x) {                                                    \
    return __builtin_isfinite(x) ? exponent_of(x) : INT32_MAX;                                     \
  }                                                                                                \
  int64_t RUNTIME(Exponent##kind##_8)(type x) {                                                    \
    return __builtin_isfinite(x) ? exponent_of(x) : INT64_MAX;                                     \
  }                                                                                                \
  type RUNTIME(Fraction##kind)(type x) { return fraction_of(x); }                                  \
  type RUNTIME(Scale##kind)(type x, int64_t by) { return scale(x, by); }                           \
  type RUNTIME(SetExponent##kind)(type x, int64_t to) { return scale(fraction_of(x), to); }        \
  type RUNTIME(RRSpacing##kind)(type x) { return scale(__builtin_fabs(fraction_of(x)), digits); }  \
  type RUNTIME(Spacing##kind)(type x) {                                                            \
    if (!__builtin_isfinite(x))                                                                    \
      return __builtin_nan("");                                                                    \
    return x == 0 ? tiny : __builtin_fmax(scale(1, exponent_of(x) - digits), tiny);                \
  }
REAL_KIND(4, float, __FLT_MANT_DIG__, __FLT_MIN__)
REAL_KIND(8, double, __DBL_MANT_DIG__, __DBL_MIN__)

// All threads take numbers from one sequence. SplitMix64's finalizer turns a count into a number.
void RUNTIME(RandomNumber)(const struct descriptor *harvest, POSITION) {
  static uint64_t drawn;
  require(harvest->type == FLOAT || harvest->type == DOUBLE,
          "on a GPU, RANDOM_NUMBER takes reals of kind 4 or 8");
  size_t count = count_of(harvest);
  uint64_t first =
      __scoped_atomic_fetch_add(&drawn, count, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  for (size_t index = 0; index < count; index++) {
    uint64_t bits = (first + index + 1) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    bits ^= bits >> 31;
    if (harvest->type == FLOAT)
      *(float *)element_at(harvest, index) = (bits >> 40) * 0x1p-24f;
    else
      *(double *)element_at(harvest, index) = (bits >> 11) * 0x1p-53;
  }
}

void RUNTIME(ReportFatalUserError)(const char *cause, POSITION) { __gantry_fail(cause); }
void RUNTIME(Abort)(void) { __gantry_fail("it called ABORT"); }

// A GPU keeps no flags for floating-point exceptions, so none is ever found raised.
uint32_t RUNTIME(MapException)(uint32_t exceptions) { return exceptions; }
void RUNTIME(feraiseexcept)(uint32_t exceptions UNUSED) {}
void RUNTIME(feclearexcept)(uint32_t exceptions UNUSED) {}
uint32_t RUNTIME(fetestexcept)(uint32_t exceptions UNUSED) { return 0; }
