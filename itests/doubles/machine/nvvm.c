// NVIDIA's intrinsics, and the functions that its driver links into every image.
#include "inside.h"
#include <math.h>
#include <string.h>

#define REGISTER(name, value)                                                                      \
  INTRINSIC(uint32_t, "nvvm.read.ptx.sreg." #name, read_##name, void) { return value; }
#define AXIS(name, axis, value)                                                                    \
  INTRINSIC(uint32_t, "nvvm.read.ptx.sreg." #name "." #axis, read_##name##_##axis, void) {         \
    return value;                                                                                  \
  }
#define AXES(name, values)                                                                         \
  AXIS(name, x, values[0]) AXIS(name, y, values[1]) AXIS(name, z, values[2])

AXES(tid, running->position)
AXES(ntid, running_launch->threads)
AXES(ctaid, running->group->position)
AXES(nctaid, running_launch->groups)
REGISTER(laneid, lane())
REGISTER(warpsize, running_launch->lanes)

INTRINSIC(uint32_t, "nvvm.reflect", reflect, const char *name) {
  return strcmp(name, "__CUDA_ARCH") == 0 ? 900 : 0;
}

INTRINSIC(void, "nvvm.barrier.cta.sync.aligned.all", aligned_barrier, uint32_t number) {
  meet_group(number, CALL_SITE);
}
INTRINSIC(void, "nvvm.barrier.cta.sync.all", any_barrier, uint32_t number) {
  meet_group(number, NULL);
}
INTRINSIC(void, "nvvm.bar.warp.sync", warp_barrier, uint32_t lanes) { meet_lanes(lanes, 0); }
INTRINSIC(void, "nvvm.membar.cta", group_fence, void) { fiber_tick(); }
INTRINSIC(void, "nvvm.membar.gl", device_fence, void) { fiber_tick(); }
INTRINSIC(void, "nvvm.exit", exit_thread, void) { fiber_end(); }

INTRINSIC(uint32_t, "nvvm.activemask", active_mask, void) {
  converge(CALL_SITE, 0);
  return running->met;
}

INTRINSIC(uint32_t, "nvvm.shfl.sync.idx.i32", shuffle, uint32_t lanes, uint32_t value,
          uint32_t source, uint32_t control) {
  uint32_t section = control >> 8 & 31;
  meet_lanes(lanes, value);
  return gathered_from((lane() & section) | (source & 31 & ~section));
}

INTRINSIC(uint32_t, "nvvm.vote.ballot.sync", ballot, uint32_t lanes, uint8_t vote) {
  meet_lanes(lanes, vote & 1);
  return gathered_ballot();
}

// What libdevice's common functions come down to.
#define MATH(result, label, name, value, ...)                                                      \
  INTRINSIC(result, "nvvm." label, math_##name, __VA_ARGS__) { return value; }
#define BITS(x) __builtin_bit_cast(uint64_t, x)

MATH(double, "add.rn.d", add, a + b, double a, double b)
MATH(double, "mul.rn.d", multiply, a *b, double a, double b)
MATH(double, "fma.rn.d", fused, fma(a, b, c), double a, double b, double c)
MATH(float, "fma.rn.f", fused_float, fmaf(a, b, c), float a, float b, float c)
MATH(double, "sqrt.rn.d", root, sqrt(a), double a)
MATH(double, "fabs.f64", absolute, fabs(a), double a)
MATH(float, "fabs.f32", absolute_float, fabsf(a), float a)
MATH(double, "fmax.d", larger, fmax(a, b), double a, double b)
MATH(double, "fmin.d", smaller, fmin(a, b), double a, double b)
MATH(float, "fmax.f", larger_float, fmaxf(a, b), float a, float b)
MATH(float, "fmin.f", smaller_float, fminf(a, b), float a, float b)
MATH(double, "trunc.d", truncate, trunc(a), double a)
MATH(double, "rcp.approx.ftz.d", reciprocal, 1 / a, double a)
MATH(int32_t, "d2i.rn", nearest, lrint(a), double a)
MATH(int32_t, "d2i.hi", high_half, BITS(a) >> 32, double a)
MATH(int32_t, "d2i.lo", low_half, BITS(a), double a)
MATH(double, "lohi.i2d", from_halves, __builtin_bit_cast(double, (uint64_t)high << 32 | low),
     uint32_t low, uint32_t high)

INTRINSIC(void *, "nvvm.malloc", device_malloc, size_t bytes) {
  return memory_allocate(RANGE_DEVICE, bytes ?: 1, 16, NULL);
}

INTRINSIC(void, "nvvm.free", device_free, void *block) {
  if (block)
    memory_remove(block);
  access_start();
}
