// One source for a kernel on the host device and on GPUs. Compile it with `gantry cc --kernel`.
//
//     GANTRY_KERNEL void scale(int count, float factor, float *values) {
//       long index = gantry_index(0);
//       if (index < count)
//         values[index] *= factor;
//     }
//
// A kernel runs once for each thread of a grid of groups; an axis is 0, 1 or 2. Its parameters are
// integers, floats, doubles and pointers. It can include <math.h>, and <stdio.h> for printf.
//
// gantry_group(axis), gantry_groups(axis)    the thread's group, and the number of groups
// gantry_thread(axis), gantry_threads(axis)  its position in the group, and the group's size
// gantry_index(axis), gantry_size(axis)      its position in the whole grid, and the grid's size
//
// GANTRY_SHARED float tile[16][16];  a variable of which each group has one; it starts undefined
// gantry_dynamic_shared()            the group's memory whose size the launch gives, aligned to 16
// gantry_barrier()                   waits for the group, whose writes can then be read
//
// gantry_group_sum(value), _min, _max  combine one value from each of up to 1024 threads, for all
//
// Every thread of a group has to reach the same barrier or reduction, or none does.
//
// gantry_atomic_add(address, value), _min, _max, _and, _or, _xor, _exchange
// gantry_atomic_compare_exchange(address, expected, value)
//
// Those return the old value. They are atomic for the whole device, and order no other access.
// Reductions and atomics take integers of 32 and 64 bits, and float and double.
#pragma once

#if defined(__NVPTX__) || defined(__AMDGPU__) || defined(__SPIRV__)
#include "kernel/gpu.h"
#else
#include "kernel/host.h"
#endif
#include "kernel/atomics.h"

static inline long gantry_index(int axis) {
  return (long)gantry_group(axis) * gantry_threads(axis) + gantry_thread(axis);
}
static inline long gantry_size(int axis) {
  return (long)gantry_groups(axis) * gantry_threads(axis);
}

#define __GANTRY_REDUCTIONS(type, tag, lowest, highest, least, most)                               \
  __GANTRY_REDUCTION(sum, type, tag, (type) - 0.0, a + b)                                          \
  __GANTRY_REDUCTION(min, type, tag, highest, __builtin_elementwise_##least(a, b))                 \
  __GANTRY_REDUCTION(max, type, tag, lowest, __builtin_elementwise_##most(a, b))

__GANTRY_REDUCTIONS(int, i, -__INT_MAX__ - 1, __INT_MAX__, min, max)
__GANTRY_REDUCTIONS(unsigned, u, 0, ~0U, min, max)
__GANTRY_REDUCTIONS(long, l, -__LONG_MAX__ - 1, __LONG_MAX__, min, max)
__GANTRY_REDUCTIONS(unsigned long, ul, 0, ~0UL, min, max)
__GANTRY_REDUCTIONS(long long, ll, -__LONG_LONG_MAX__ - 1, __LONG_LONG_MAX__, min, max)
__GANTRY_REDUCTIONS(unsigned long long, ull, 0, ~0ULL, min, max)

// minnum and maxnum pass over a NaN, which -ffast-math does not have.
#if __FINITE_MATH_ONLY__
__GANTRY_REDUCTIONS(float, f, -__FLT_MAX__, __FLT_MAX__, minnum, maxnum)
__GANTRY_REDUCTIONS(double, d, -__DBL_MAX__, __DBL_MAX__, minnum, maxnum)
#else
__GANTRY_REDUCTIONS(float, f, __builtin_nanf(""), __builtin_nanf(""), minnum, maxnum)
__GANTRY_REDUCTIONS(double, d, __builtin_nan(""), __builtin_nan(""), minnum, maxnum)
#endif
