// <math.h>. clang's headers lead C and C++ to the vendor's names, but flang calls these.
#include "vendor.h"

// Neither back end can compile most of LLVM's math intrinsics, so the linker gives those the names
// __gantry_NAME_f32 and __gantry_NAME_f64.
#define DEFINE(name, type, suffix, bits, parameters, value)                                        \
  type __gantry_##name##_f##bits parameters { return value; }                                      \
  REPLACEABLE type name##suffix parameters { return value; }

#define UNARY(name)                                                                                \
  double OF_VENDOR(name)(double);                                                                  \
  float OF_VENDOR_F(name)(float);                                                                  \
  DEFINE(name, double, , 64, (double x), OF_VENDOR(name)(x))                                       \
  DEFINE(name, float, f, 32, (float x), OF_VENDOR_F(name)(x))
FOR_EACH_UNARY(UNARY)

#define BINARY(name)                                                                               \
  double OF_VENDOR(name)(double, double);                                                          \
  float OF_VENDOR_F(name)(float, float);                                                           \
  DEFINE(name, double, , 64, (double x, double y), OF_VENDOR(name)(x, y))                          \
  DEFINE(name, float, f, 32, (float x, float y), OF_VENDOR_F(name)(x, y))
FOR_EACH_BINARY(BINARY)

// Fortran programs often write a square as x**2.0.
double OF_VENDOR(pow)(double, double);
float OF_VENDOR_F(pow)(float, float);
DEFINE(pow, double, , 64, (double x, double y), y == 2 ? x * x : OF_VENDOR(pow)(x, y))
DEFINE(pow, float, f, 32, (float x, float y), y == 2 ? x * x : OF_VENDOR_F(pow)(x, y))

// AMD has no Bessel functions of higher orders, and NVIDIA's are right only to about 1e-12. These
// follow the recurrence C(n - 1) + C(n + 1) = 2n / x C(n).
static double climb(int order, double x, double at_0, double at_1) {
  for (int n = 0; n < order && __builtin_isfinite(at_0); n++) {
    double next = 2 * (n + 1) / x * at_1 - at_0;
    at_0 = at_1;
    at_1 = next;
  }
  return at_0;
}

// Where the order exceeds x, J is stable only downwards. Ratios of neighbours cannot overflow.
static double descend(int order, double x) {
  double ratio = 0, product = 1;
  int n = order + 20 + (int)__builtin_sqrt(60.0 * order);
  for (; n > __builtin_fabs(x); n--) {
    ratio = x / (2 * n - x * ratio);
    product *= n <= order ? ratio : 1;
  }
  return product * climb(n, x, j0(x), j1(x));
}

REPLACEABLE double jn(int order, double x) {
  double sign = order < 0 && order % 2 ? -1 : 1;
  order = order < 0 ? -order : order;
  return sign * (order > __builtin_fabs(x) ? descend(order, x) : climb(order, x, j0(x), j1(x)));
}

REPLACEABLE double yn(int order, double x) {
  double sign = order < 0 && order % 2 ? -1 : 1;
  return sign * climb(order < 0 ? -order : order, x, y0(x), y1(x));
}

REPLACEABLE float jnf(int order, float x) { return jn(order, x); }
REPLACEABLE float ynf(int order, float x) { return yn(order, x); }
