// The functions in this folder rest on the vendor's math library: NVIDIA's libdevice or AMD's OCML.
// The linker adds both only to an image that calls one of them.
#pragma once

#include "../libc/libc.h"

#ifdef __AMDGPU__
#define OF_VENDOR(name) __ocml_##name##_f64
#define OF_VENDOR_F(name) __ocml_##name##_f32
#else
#define OF_VENDOR(name) __nv_##name
#define OF_VENDOR_F(name) __nv_##name##f
#endif

// clang-format off
#define FOR_EACH_UNARY(X)                                                                          \
  X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(cos) X(cosh) X(erf) X(erfc) X(exp)  \
  X(exp10) X(exp2) X(expm1) X(j0) X(j1) X(lgamma) X(log) X(log10) X(log1p) X(log2) X(logb) X(sin)  \
  X(sinh) X(tan) X(tanh) X(tgamma) X(y0) X(y1)
#define FOR_EACH_BINARY(X) X(atan2) X(fdim) X(fmod) X(hypot) X(nextafter) X(remainder)

#define DECLARE_UNARY(name) double name(double); float name##f(float);
#define DECLARE_BINARY(name) double name(double, double); float name##f(float, float);
// clang-format on
FOR_EACH_UNARY(DECLARE_UNARY)
FOR_EACH_BINARY(DECLARE_BINARY)

double jn(int order, double x);
double yn(int order, double x);

// complex.c. Each takes the two parts of a number, which is how flang passes a COMPLEX(8).
typedef _Complex double complex;

// clang-format off
#define FOR_EACH_COMPLEX(X)                                                                        \
  X(cacos) X(cacosh) X(casin) X(casinh) X(catan) X(catanh) X(ccos) X(ccosh) X(cexp) X(clog)        \
  X(csin) X(csinh) X(csqrt) X(ctan) X(ctanh)
// clang-format on

#define OF_PARTS(name) __gantry_fortran_##name
#define DECLARE_COMPLEX(name) complex OF_PARTS(name)(double x, double y);
FOR_EACH_COMPLEX(DECLARE_COMPLEX)
double OF_PARTS(cabs)(double x, double y);
complex OF_PARTS(cpow)(double x, double y, double power_x, double power_y);
complex __divdc3(double x, double y, double by_x, double by_y);
