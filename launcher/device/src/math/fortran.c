// The intrinsics of flang's runtime that need the vendor's library, and complex powers.
#include "../fortran/runtime.h"
#include "vendor.h"

double OF_VENDOR(erfcx)(double);
float OF_VENDOR_F(erfcx)(float);

// flang passes the first two values of a recurrence, but the orders are few.
static void tabulate(struct descriptor *result, int type, int32_t first, int32_t last, double x,
                     bool is_second_kind) {
  describe(result, type, type == FLOAT ? sizeof(float) : sizeof(double), 1);
  allocate_vector(result, last - first + 1);
  for (int order = first; order <= last; order++) {
    double value = is_second_kind ? yn(order, x) : jn(order, x);
    if (type == FLOAT)
      ((float *)result->base)[order - first] = value;
    else
      ((double *)result->base)[order - first] = value;
  }
}

#define ORDERS struct descriptor *result, int32_t first, int32_t last
#define BESSEL(name, kind, type, code, is_second_kind)                                             \
  void RUNTIME(name##_##kind)(ORDERS, type x, type start UNUSED, type next UNUSED, POSITION) {     \
    tabulate(result, code, first, last, x, is_second_kind);                                        \
  }                                                                                                \
  void RUNTIME(name##X0_##kind)(ORDERS, POSITION) {                                                \
    tabulate(result, code, first, last, 0, is_second_kind);                                        \
  }

#define REAL_KIND(kind, type, code, fmod, erfcx)                                                   \
  type RUNTIME(ModReal##kind)(type x, type by, POSITION) {                                         \
    require(by != 0, "the argument P of MOD or MODULO is 0");                                      \
    return fmod(x, by);                                                                            \
  }                                                                                                \
  type RUNTIME(ModuloReal##kind)(type x, type by, POSITION) {                                      \
    type rest = RUNTIME(ModReal##kind)(x, by, file, line);                                         \
    return rest != 0 && (rest < 0) != (by < 0) ? rest + by : rest;                                 \
  }                                                                                                \
  type RUNTIME(ErfcScaled##kind)(type x) { return erfcx(x); }                                      \
  BESSEL(BesselJn, kind, type, code, false)                                                        \
  BESSEL(BesselYn, kind, type, code, true)
REAL_KIND(4, float, FLOAT, fmodf, OF_VENDOR_F(erfcx))
REAL_KIND(8, double, DOUBLE, fmod, OF_VENDOR(erfcx))

INLINE complex product(complex a, complex b) {
  return __builtin_complex(__real__ a * __real__ b - __imag__ a * __imag__ b,
                           __real__ a * __imag__ b + __imag__ a * __real__ b);
}

complex RUNTIME(zpowk)(double x, double y, int64_t exponent) {
  complex result = 1, base = __builtin_complex(x, y);
  for (uint64_t left = exponent < 0 ? -(uint64_t)exponent : (uint64_t)exponent; left;
       left >>= 1, base = product(base, base))
    result = left & 1 ? product(result, base) : result;
  return exponent < 0 ? __divdc3(1, 0, __real__ result, __imag__ result) : result;
}

complex RUNTIME(zpowi)(double x, double y, int32_t exponent) {
  return RUNTIME(zpowk)(x, y, exponent);
}
