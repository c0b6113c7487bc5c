// <gantry/kernel.h> on NVIDIA's and AMD's GPUs and in SPIR-V.
#pragma once

#include <gpuintrin.h>

// A kernel's mangled name tells the driver the types of its parameters.
#define GANTRY_KERNEL __gpu_kernel __attribute__((overloadable))

#define GANTRY_SHARED static __gpu_local __attribute__((loader_uninitialized))

static inline unsigned gantry_group(int axis) { return __gpu_block_id(axis); }
static inline unsigned gantry_groups(int axis) { return __gpu_num_blocks(axis); }
static inline unsigned gantry_thread(int axis) { return __gpu_thread_id(axis); }
static inline unsigned gantry_threads(int axis) { return __gpu_num_threads(axis); }

#ifdef __SPIRV__
// SPIR-V has such memory only as a kernel's parameter, which Gantry adds as it reads the module.
__gpu_local char *__gantry_dynamic_shared(void) __asm__("__gantry_dynamic_shared");
static inline void *gantry_dynamic_shared(void) { return (char *)__gantry_dynamic_shared(); }

// clang's own barrier names no memory to be ordered.
__attribute__((overloadable, convergent)) void __spirv_ControlBarrier(int, int, int);
static inline void gantry_barrier(void) {
  enum { GROUP = 2, IN_ONE_ORDER = 0x10, GROUP_MEMORY = 0x100, GLOBAL_MEMORY = 0x200 };
  __spirv_ControlBarrier(GROUP, GROUP, IN_ONE_ORDER | GROUP_MEMORY | GLOBAL_MEMORY);
}
#else
extern __gpu_local char __gantry_dynamic_shared[] __attribute__((aligned(16)));
static inline void *gantry_dynamic_shared(void) { return (char *)__gantry_dynamic_shared; }

static inline void gantry_barrier(void) {
#ifdef __AMDGPU__
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); // clang has a fence only after it.
#endif
  __gpu_sync_threads();
}
#endif

// All reductions share this: a word for each thread, and then one for each of a few parts.
enum { __GANTRY_MAX_THREADS = 1024, __GANTRY_PARTS = 16 };
GANTRY_SHARED long __gantry_words[__GANTRY_MAX_THREADS + __GANTRY_PARTS] __attribute__((unused));

#define __GANTRY_REDUCTION(name, type, tag, neutral, combined)                                     \
  static inline type __gantry_##name##_##tag(const __gpu_local type *values, unsigned first,       \
                                             unsigned end, unsigned step) {                        \
    type a = values[first];                                                                        \
    for (unsigned index = first + step; index < end; index += step) {                              \
      type b = values[index];                                                                      \
      a = combined;                                                                                \
    }                                                                                              \
    return a;                                                                                      \
  }                                                                                                \
  static inline __attribute__((overloadable)) type gantry_group_##name(type value) {               \
    __gpu_local type *values = (__gpu_local type *)__gantry_words,                                 \
                     *parts = (__gpu_local type *)(__gantry_words + __GANTRY_MAX_THREADS);         \
    unsigned count = gantry_threads(0) * gantry_threads(1) * gantry_threads(2);                    \
    unsigned used = count < __GANTRY_PARTS ? count : (unsigned)__GANTRY_PARTS;                     \
    unsigned row = gantry_thread(2) * gantry_threads(1) + gantry_thread(1);                        \
    unsigned own = row * gantry_threads(0) + gantry_thread(0);                                     \
    values[own] = value;                                                                           \
    gantry_barrier();                                                                              \
    if (own < used)                                                                                \
      parts[own] = __gantry_##name##_##tag(values, own, count, __GANTRY_PARTS);                    \
    gantry_barrier();                                                                              \
    return __gantry_##name##_##tag(parts, 0, used, 1);                                             \
  }
