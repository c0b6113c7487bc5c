// <complex.h>. Single precision is computed in double. The inverse functions take the forms of
// Kahan's "Branch Cuts for Complex Elementary Functions", which keep the side of a cut.
#include "vendor.h"

#define OF(x, y) __builtin_complex((double)(x), (double)(y))
#define RE __real__
#define IM __imag__
#define ROOT OF_PARTS(csqrt)

// For an odd function, exchanging the parts before and after gives its hyperbolic or circular form.
static complex exchanged(complex z) { return OF(IM z, RE z); }

// A part that is exactly 0 stays so, however large the factor.
static double times(double factor, double part) {
  return part == 0 ? part * __builtin_copysign(1, factor) : factor * part;
}

double OF_PARTS(cabs)(double x, double y) { return hypot(x, y); }

complex OF_PARTS(cexp)(double x, double y) { return OF(exp(x) * cos(y), times(exp(x), sin(y))); }

complex OF_PARTS(clog)(double x, double y) {
  double larger = __builtin_fmax(__builtin_fabs(x), __builtin_fabs(y));
  double smaller = __builtin_fmin(__builtin_fabs(x), __builtin_fabs(y));
  bool is_near_circle = larger > 0.5 && larger < 2;
  return OF(is_near_circle ? log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2
                           : log(hypot(x, y)),
            atan2(y, x));
}

complex OF_PARTS(csqrt)(double x, double y) {
  if (__builtin_isinf(y) || (x == 0 && y == 0))
    return OF(__builtin_fabs(y), y);
  double larger = __builtin_sqrt(__builtin_fabs(x / 2) + hypot(x / 2, y / 2));
  double smaller = __builtin_fabs(y) / (2 * larger);
  return x < 0 ? OF(smaller, __builtin_copysign(larger, y))
               : OF(larger, __builtin_copysign(smaller, y));
}

complex OF_PARTS(cpow)(double x, double y, double power_x, double power_y) {
  if (x == 0 && y == 0 && power_x >= 0)
    return OF(power_x == 0 && power_y == 0, 0);
  complex it = OF_PARTS(clog)(x, y);
  return OF_PARTS(cexp)(power_x * RE it - power_y * IM it, power_x * IM it + power_y * RE it);
}

complex OF_PARTS(csinh)(double x, double y) { return OF(sinh(x) * cos(y), times(cosh(x), sin(y))); }
complex OF_PARTS(ccosh)(double x, double y) { return OF(cosh(x) * cos(y), times(sinh(x), sin(y))); }

complex OF_PARTS(ctanh)(double x, double y) {
  enum { ROUNDS_TO_ONE = 22 };
  if (__builtin_fabs(x) > ROUNDS_TO_ONE)
    return OF(__builtin_copysign(1, x), 4 * sin(y) * cos(y) * exp(-2 * __builtin_fabs(x)));
  double tangent = tan(y), secant_squared = 1 + tangent * tangent, sine = sinh(x);
  double divisor = 1 + secant_squared * sine * sine;
  return OF(secant_squared * __builtin_sqrt(1 + sine * sine) * sine / divisor, tangent / divisor);
}

complex OF_PARTS(casin)(double x, double y) {
  complex below = ROOT(1 - x, -y), above = ROOT(1 + x, y);
  return OF(atan2(x, RE below * RE above - IM below * IM above),
            asinh(RE below * IM above - IM below * RE above));
}

complex OF_PARTS(cacos)(double x, double y) {
  complex below = ROOT(1 - x, -y), above = ROOT(1 + x, y);
  return OF(2 * atan2(RE below, RE above), asinh(RE above * IM below - IM above * RE below));
}

complex OF_PARTS(cacosh)(double x, double y) {
  complex below = ROOT(x - 1, y), above = ROOT(x + 1, y);
  return OF(asinh(RE below * RE above + IM below * IM above), 2 * atan2(IM below, RE above));
}

complex OF_PARTS(catanh)(double x, double y) {
  double size = __builtin_fabs(x), distance = hypot(1 - size, y);
  return OF(__builtin_copysign(log1p(4 * size / distance / distance) / 4, x),
            atan2(2 * y, (1 - size) * (1 + size) - y * y) / 2);
}

complex OF_PARTS(csin)(double x, double y) { return exchanged(OF_PARTS(csinh)(y, x)); }
complex OF_PARTS(ccos)(double x, double y) { return OF_PARTS(ccosh)(-y, x); }
complex OF_PARTS(ctan)(double x, double y) { return exchanged(OF_PARTS(ctanh)(y, x)); }
complex OF_PARTS(casinh)(double x, double y) { return exchanged(OF_PARTS(casin)(y, x)); }
complex OF_PARTS(catan)(double x, double y) { return exchanged(OF_PARTS(catanh)(y, x)); }

// Dividing through by the divisor's larger part avoids an overflow on the way.
REPLACEABLE complex __divdc3(double x, double y, double by_x, double by_y) {
  if (by_x == 0 && by_y == 0)
    return OF(x / by_x, y / by_x);
  if (__builtin_fabs(by_x) >= __builtin_fabs(by_y)) {
    double ratio = by_y / by_x, divisor = by_x + by_y * ratio;
    return OF((x + y * ratio) / divisor, (y - x * ratio) / divisor);
  }
  double ratio = by_x / by_y, divisor = by_y + by_x * ratio;
  return OF((x * ratio + y) / divisor, (y * ratio - x) / divisor);
}

// clang calls this only after the plain product came out as NaN. C wants an infinite factor to win.
REPLACEABLE complex __muldc3(double x, double y, double by_x, double by_y) {
  double parts[] = {x, y, by_x, by_y}, size = 1;
  for (int at = 0; at < 4; at += 2)
    if (__builtin_isinf(parts[at]) || __builtin_isinf(parts[at + 1])) {
      size = __builtin_inf();
      for (int part = at; part < at + 2; part++)
        parts[part] = __builtin_copysign(__builtin_isinf(parts[part]), parts[part]);
    }
  return OF(size * (parts[0] * parts[2] - parts[1] * parts[3]),
            size * (parts[0] * parts[3] + parts[1] * parts[2]));
}

REPLACEABLE _Complex float __divsc3(float x, float y, float by_x, float by_y) {
  return __divdc3(x, y, by_x, by_y);
}

REPLACEABLE _Complex float __mulsc3(float x, float y, float by_x, float by_y) {
  return __muldc3(x, y, by_x, by_y);
}

#define FOR_C(name, result, value)                                                                 \
  REPLACEABLE result double name(complex z) { return value; }                                      \
  REPLACEABLE result float name##f(_Complex float z) { return value; }
#define ELEMENTARY(name) FOR_C(name, _Complex, OF_PARTS(name)(RE z, IM z))
FOR_EACH_COMPLEX(ELEMENTARY)
FOR_C(cabs, , hypot(RE z, IM z))
FOR_C(carg, , atan2(IM z, RE z))
FOR_C(creal, , RE z)
FOR_C(cimag, , IM z)
FOR_C(conj, _Complex, OF(RE z, -IM z))
FOR_C(cproj, _Complex,
      __builtin_isinf(RE z) || __builtin_isinf(IM z)
          ? OF(__builtin_inf(), __builtin_copysign(0, IM z))
          : z)

REPLACEABLE complex cpow(complex z, complex power) {
  return OF_PARTS(cpow)(RE z, IM z, RE power, IM power);
}

REPLACEABLE _Complex float cpowf(_Complex float z, _Complex float power) { return cpow(z, power); }
