// <math.h> for plain kernels on GPUs. It rests on NVIDIA's libdevice, AMD's OCML, or in SPIR-V on
// OpenCL's functions.
#pragma once

#include <gpuintrin.h>

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()

#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

enum { FP_NAN, FP_INFINITE, FP_ZERO, FP_SUBNORMAL, FP_NORMAL };
#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf(x)
#define isnan(x) __builtin_isnan(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)
#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)

// `f` is the suffix of a function's name in C, and `bits` the size of its type.
#if defined(__SPIRV__)
#define __GANTRY_VENDOR(name, f, bits) __spirv_ocl_##name
#define __GANTRY_DECLARE __attribute__((overloadable))
#define __GANTRY_OWN __gpu_private
#else
#ifdef __cplusplus
#define __GANTRY_DECLARE extern "C"
#else
#define __GANTRY_DECLARE
#endif
#ifdef __AMDGPU__
#define __GANTRY_VENDOR(name, f, bits) __ocml_##name##_f##bits
#define __GANTRY_OWN __gpu_private
#else
#define __GANTRY_VENDOR(name, f, bits) __nv_##name##f
#define __GANTRY_OWN
#endif
#endif

#define __GANTRY_FUNCTION(result, name, f, bits, parameters, arguments)                            \
  __GANTRY_DECLARE result __GANTRY_VENDOR(name, f, bits) parameters;                               \
  static inline result name##f parameters { return __GANTRY_VENDOR(name, f, bits) arguments; }

#define __GANTRY_UNARY(name, T, f, bits) __GANTRY_FUNCTION(T, name, f, bits, (T x), (x))
#define __GANTRY_BINARY(name, T, f, bits) __GANTRY_FUNCTION(T, name, f, bits, (T x, T y), (x, y))

// clang-format off
#define __GANTRY_EACH_UNARY(X, ...)                                                                \
  X(acos, __VA_ARGS__) X(acosh, __VA_ARGS__) X(asin, __VA_ARGS__) X(asinh, __VA_ARGS__)            \
  X(atan, __VA_ARGS__) X(atanh, __VA_ARGS__) X(cbrt, __VA_ARGS__) X(cos, __VA_ARGS__)              \
  X(cosh, __VA_ARGS__) X(erf, __VA_ARGS__) X(erfc, __VA_ARGS__) X(exp, __VA_ARGS__)                \
  X(exp2, __VA_ARGS__) X(expm1, __VA_ARGS__) X(lgamma, __VA_ARGS__) X(log, __VA_ARGS__)            \
  X(log10, __VA_ARGS__) X(log1p, __VA_ARGS__) X(log2, __VA_ARGS__) X(logb, __VA_ARGS__)            \
  X(sin, __VA_ARGS__) X(sinh, __VA_ARGS__) X(tan, __VA_ARGS__) X(tanh, __VA_ARGS__)                \
  X(tgamma, __VA_ARGS__)
#define __GANTRY_EACH_BINARY(X, ...)                                                               \
  X(atan2, __VA_ARGS__) X(fdim, __VA_ARGS__) X(fmod, __VA_ARGS__) X(hypot, __VA_ARGS__)            \
  X(nextafter, __VA_ARGS__) X(pow, __VA_ARGS__) X(remainder, __VA_ARGS__)
// clang-format on

#define __GANTRY_MATH(T, f, bits)                                                                  \
  __GANTRY_EACH_UNARY(__GANTRY_UNARY, T, f, bits)                                                  \
  __GANTRY_EACH_BINARY(__GANTRY_BINARY, T, f, bits)                                                \
  __GANTRY_FUNCTION(int, ilogb, f, bits, (T x), (x))                                               \
  __GANTRY_FUNCTION(T, ldexp, f, bits, (T x, int exponent), (x, exponent))                         \
  __GANTRY_DECLARE T __GANTRY_VENDOR(frexp, f, bits)(T, __GANTRY_OWN int *);                       \
  __GANTRY_DECLARE T __GANTRY_VENDOR(remquo, f, bits)(T, T, __GANTRY_OWN int *);                   \
  static inline T frexp##f(T x, int *exponent) {                                                   \
    int own;                                                                                       \
    T fraction = __GANTRY_VENDOR(frexp, f, bits)(x, (__GANTRY_OWN int *)&own);                     \
    return *exponent = own, fraction;                                                              \
  }                                                                                                \
  static inline T remquo##f(T x, T y, int *quotient) {                                             \
    int own;                                                                                       \
    T rest = __GANTRY_VENDOR(remquo, f, bits)(x, y, (__GANTRY_OWN int *)&own);                     \
    return *quotient = own, rest;                                                                  \
  }                                                                                                \
  static inline T sqrt##f(T x) { return __builtin_sqrt##f(x); }                                    \
  static inline T fabs##f(T x) { return __builtin_fabs##f(x); }                                    \
  static inline T ceil##f(T x) { return __builtin_ceil##f(x); }                                    \
  static inline T floor##f(T x) { return __builtin_floor##f(x); }                                  \
  static inline T trunc##f(T x) { return __builtin_trunc##f(x); }                                  \
  static inline T round##f(T x) { return __builtin_round##f(x); }                                  \
  static inline T rint##f(T x) { return __builtin_rint##f(x); }                                    \
  static inline T nearbyint##f(T x) { return rint##f(x); }                                         \
  static inline long lround##f(T x) { return (long)round##f(x); }                                  \
  static inline long lrint##f(T x) { return (long)rint##f(x); }                                    \
  static inline long long llround##f(T x) { return (long long)round##f(x); }                       \
  static inline long long llrint##f(T x) { return (long long)rint##f(x); }                         \
  static inline T fmin##f(T x, T y) { return __builtin_fmin##f(x, y); }                            \
  static inline T fmax##f(T x, T y) { return __builtin_fmax##f(x, y); }                            \
  static inline T copysign##f(T x, T sign) { return __builtin_copysign##f(x, sign); }              \
  static inline T fma##f(T x, T y, T z) { return __builtin_fma##f(x, y, z); }                      \
  static inline T scalbn##f(T x, int exponent) { return ldexp##f(x, exponent); }                   \
  static inline T nan##f(const char *tag __attribute__((unused))) { return NAN; }                  \
  static inline T modf##f(T x, T *whole) {                                                         \
    *whole = trunc##f(x);                                                                          \
    return copysign##f(isinf(x) ? 0 : x - *whole, x);                                              \
  }

__GANTRY_MATH(float, f, 32)
__GANTRY_MATH(double, , 64)
