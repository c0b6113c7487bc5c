// The instructions that the vendors' math libraries come down to. An approximate one is exact here.
#include "inside.h"
#include <fenv.h>
#include <math.h>

#pragma STDC FENV_ACCESS ON

#define DEFINE(result, label, number, value, ...)                                                  \
  INTRINSIC(result, label, instruction_##number, __VA_ARGS__) { return value; }
#define NUMBERED(result, label, number, ...) DEFINE(result, label, number, __VA_ARGS__)
#define NVVM(result, label, ...) NUMBERED(result, "nvvm." label, __COUNTER__, __VA_ARGS__)
#define PTX(result, label, ...) NUMBERED(result, "ptx." label, __COUNTER__, __VA_ARGS__)
#define AMDGCN(result, label, ...) NUMBERED(result, "amdgcn." label, __COUNTER__, __VA_ARGS__)

#define BITS(x) __builtin_bit_cast(uint64_t, x)

static float flushed(float x) { return fpclassify(x) == FP_SUBNORMAL ? copysignf(0, x) : x; }

static float fused(int rounding, float a, float b, float c) {
  fesetround(rounding);
  float result = fmaf(a, b, c);
  fesetround(FE_TONEAREST);
  return result;
}

static double sum_towards_zero(double a, double b) {
  fesetround(FE_TOWARDZERO);
  double result = a + b;
  fesetround(FE_TONEAREST);
  return result;
}

static int32_t clamped(double x) { return isnan(x) ? 0 : fmin(fmax(x, INT32_MIN), INT32_MAX); }

NVVM(double, "add.rn.d", a + b, double a, double b)
NVVM(double, "add.rz.d", sum_towards_zero(a, b), double a, double b)
NVVM(double, "mul.rn.d", (a * b), double a, double b)
NVVM(double, "div.rn.d", a / b, double a, double b)
NVVM(double, "fma.rn.d", fma(a, b, c), double a, double b, double c)
NVVM(double, "sqrt.rn.d", sqrt(a), double a)
NVVM(double, "rsqrt.approx.d", 1 / sqrt(a), double a)
NVVM(double, "rcp.approx.ftz.d", 1 / a, double a)
NVVM(double, "fabs.f64", fabs(a), double a)
NVVM(double, "fmax.d", fmax(a, b), double a, double b)
NVVM(double, "fmin.d", fmin(a, b), double a, double b)
NVVM(double, "trunc.d", trunc(a), double a)
NVVM(double, "floor.d", floor(a), double a)
NVVM(double, "round.d", rint(a), double a)
NVVM(int32_t, "d2i.rn", clamped(rint(a)), double a)
NVVM(int32_t, "d2i.hi", BITS(a) >> 32, double a)
NVVM(int32_t, "d2i.lo", BITS(a), double a)
NVVM(double, "lohi.i2d", __builtin_bit_cast(double, (uint64_t)high << 32 | low), uint32_t low,
     uint32_t high)

NVVM(float, "add.rn.f", a + b, float a, float b)
NVVM(float, "add.rz.f", fused(FE_TOWARDZERO, a, 1, b), float a, float b)
NVVM(float, "mul.rn.f", (a * b), float a, float b)
NVVM(float, "mul.rz.f", fused(FE_TOWARDZERO, a, b, -0.0f), float a, float b)
NVVM(float, "div.rn.f", a / b, float a, float b)
NVVM(float, "div.approx.f", a / b, float a, float b)
NVVM(float, "div.approx.ftz.f", flushed(flushed(a) / flushed(b)), float a, float b)
NVVM(float, "fma.rn.f", fmaf(a, b, c), float a, float b, float c)
NVVM(float, "fma.rm.f", fused(FE_DOWNWARD, a, b, c), float a, float b, float c)
NVVM(float, "fma.rz.f", fused(FE_TOWARDZERO, a, b, c), float a, float b, float c)
NVVM(float, "sqrt.rn.f", sqrtf(a), float a)
NVVM(float, "sqrt.approx.f", sqrtf(a), float a)
NVVM(float, "rsqrt.approx.f", 1 / sqrt(a), float a)
NVVM(float, "rsqrt.approx.ftz.f", 1 / sqrt(flushed(a)), float a)
NVVM(float, "ex2.approx.f32", exp2f(a), float a)
NVVM(float, "ex2.approx.ftz.f32", flushed(exp2f(a)), float a)
NVVM(float, "lg2.approx.f", log2f(a), float a)
NVVM(float, "lg2.approx.ftz.f", log2f(flushed(a)), float a)
NVVM(float, "fabs.f32", fabsf(a), float a)
NVVM(float, "fmax.f", fmaxf(a, b), float a, float b)
NVVM(float, "fmin.f", fminf(a, b), float a, float b)
NVVM(float, "saturate.f", fminf(fmaxf(a, 0), 1), float a)
NVVM(float, "trunc.f", truncf(a), float a)
NVVM(float, "floor.f", floorf(a), float a)
NVVM(float, "round.f", rintf(a), float a)
NVVM(int32_t, "f2i.rn", clamped(rintf(a)), float a)
NVVM(int32_t, "f2i.rz", clamped(a), float a)

// libdevice's inline assembly, which retarget.awk recognises. Two results come back in two
// registers.
typedef unsigned __int128 wide;
#define WIDE(name) ((wide)name##_high << 64 | name##_low)
#define HALVES(name) uint64_t name##_low, uint64_t name##_high

static wide apart(uint64_t x) { return (wide)(x >> 32) << 64 | (uint32_t)x; }

PTX(float, "rcp.approx.ftz.f32", flushed(1 / flushed(a)), float a)
PTX(double, "rsqrt.approx.ftz.f64", 1 / sqrt(a), double a)
PTX(float, "sub.rn.f32", a - b, float a, float b)
PTX(double, "sub.rn.f64", a - b, double a, double b)
PTX(double, "select", islessgreater(a, b) ? no : yes, double a, double b, double yes, double no)
PTX(wide, "add128", WIDE(a) + WIDE(b), HALVES(a), HALVES(b))
PTX(wide, "subtract128", WIDE(a) - WIDE(b), HALVES(a), HALVES(b))
PTX(wide, "multiply64", (wide)a *b, uint64_t a, uint64_t b)
PTX(wide, "multiply_add64", (wide)a *b + c, uint64_t a, uint64_t b, uint64_t c)
PTX(wide, "multiply_add32", apart((uint64_t)a *b + c), uint32_t a, uint32_t b, uint32_t c)

AMDGCN(double, "rcp.f64", 1 / a, double a)
AMDGCN(double, "rsq.f64", 1 / sqrt(a), double a)
AMDGCN(double, "fract.f64", fmin(a - floor(a), 0x1.fffffffffffffp-1), double a)
AMDGCN(float, "rcp.f32", flushed(1 / flushed(a)), float a)
AMDGCN(float, "rsq.f32", 1 / sqrt(flushed(a)), float a)
AMDGCN(float, "sqrt.f32", sqrtf(flushed(a)), float a)
AMDGCN(float, "fract.f32", fminf(a - floorf(a), 0x1.fffffep-1f), float a)
AMDGCN(float, "exp2.f32", flushed(exp2f(a)), float a)
AMDGCN(float, "log.f32", log2f(flushed(a)), float a)

INTRINSIC(double, "amdgcn.trig.preop.f64", reduce_huge_angle, void) {
  complain("a twin cannot take the sine of so large an angle");
  fiber_fault(MISUSED);
}
