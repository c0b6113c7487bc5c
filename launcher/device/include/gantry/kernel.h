// One source for a kernel on the host device and on GPUs. Compile it with `gantry cc --kernel`.
//
//     GANTRY_KERNEL void scale(int count, float factor, float *values) {
//       long index = gantry_index(0);
//       if (index < count)
//         values[index] *= factor;
//     }
//
// A kernel runs once for each thread of a grid of groups; an axis is 0, 1 or 2. Its parameters are
// integers, floats, doubles and pointers. Threads cannot wait for each other: on the host device,
// those of a group run in turn.
#pragma once

// A kernel's mangled name tells the driver the types of its parameters.
#if defined(__NVPTX__) || defined(__AMDGPU__) || defined(__SPIRV__)
#include <gpuintrin.h>

#define GANTRY_KERNEL __gpu_kernel __attribute__((overloadable))

static inline unsigned gantry_group(int axis) { return __gpu_block_id(axis); }
static inline unsigned gantry_groups(int axis) { return __gpu_num_blocks(axis); }
static inline unsigned gantry_thread(int axis) { return __gpu_thread_id(axis); }
static inline unsigned gantry_threads(int axis) { return __gpu_num_threads(axis); }
#else

#define GANTRY_KERNEL __attribute__((overloadable, visibility("default")))

struct gantry_position {
  unsigned group[3], groups[3], thread[3], threads[3];
};

__attribute__((weak, visibility("hidden"))) __thread struct gantry_position __gantry_position;

// The host driver writes each thread's position through this.
__attribute__((weak, visibility("default"))) struct gantry_position *
__gantry_position_address(void) {
  return &__gantry_position;
}

static inline unsigned gantry_group(int axis) { return __gantry_position.group[axis]; }
static inline unsigned gantry_groups(int axis) { return __gantry_position.groups[axis]; }
static inline unsigned gantry_thread(int axis) { return __gantry_position.thread[axis]; }
static inline unsigned gantry_threads(int axis) { return __gantry_position.threads[axis]; }
#endif

// The thread's position in the whole grid, and the grid's size, along an axis.
static inline long gantry_index(int axis) {
  return (long)gantry_group(axis) * gantry_threads(axis) + gantry_thread(axis);
}
static inline long gantry_size(int axis) {
  return (long)gantry_groups(axis) * gantry_threads(axis);
}
