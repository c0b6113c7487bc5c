// <gantry/kernel.h> on the host device. The linker turns a group into loops over its threads, from
// one barrier to the next; dev.gantry.kernels.Names has the names that it looks for.
#pragma once

// A kernel's mangled name tells the driver the types of its parameters.
#define GANTRY_KERNEL                                                                              \
  __attribute__((overloadable, visibility("default"), section(".text.gantry_kernels")))

// One thread of the processor runs a whole group.
#define GANTRY_SHARED static __thread __attribute__((loader_uninitialized))

struct gantry_position {
  unsigned group[3], groups[3], thread[3], threads[3];
};

__attribute__((weak, visibility("hidden"))) __thread struct gantry_position __gantry_position;

#ifdef __cplusplus
extern "C" {
#endif
// The host driver writes the position through this.
__attribute__((weak, visibility("default"))) struct gantry_position *
__gantry_position_address(void) {
  return &__gantry_position;
}

// In the loops, the linker replaces each call by a counter.
__attribute__((weak, visibility("hidden"), noinline, pure, nothrow)) unsigned
__gantry_position_field(int field) {
  return ((const unsigned *)&__gantry_position)[field];
}

// Only the linker provides these. It calls `before` ahead of a barrier's first thread, and `after`
// when the last has come.
__attribute__((visibility("hidden"), convergent, nomerge, nothrow)) void
__gantry_barrier(void (*before)(void), void (*after)(void));
__attribute__((visibility("hidden"), pure, nothrow)) void *__gantry_dynamic_shared(void);
#ifdef __cplusplus
}
#endif

static inline unsigned gantry_group(int axis) { return __gantry_position_field(axis); }
static inline unsigned gantry_groups(int axis) { return __gantry_position_field(3 + axis); }
static inline unsigned gantry_thread(int axis) { return __gantry_position_field(6 + axis); }
static inline unsigned gantry_threads(int axis) { return __gantry_position_field(9 + axis); }

static inline void *gantry_dynamic_shared(void) { return __gantry_dynamic_shared(); }
static inline void gantry_barrier(void) { __gantry_barrier(0, 0); }

// The threads run in turn, so they can share one running value.
#define __GANTRY_REDUCTION(name, type, tag, neutral, combined)                                     \
  static __thread type __gantry_##name##_so_far_##tag __attribute__((unused)),                     \
      __gantry_##name##_##tag __attribute__((unused));                                             \
  static inline void __gantry_start_##name##_##tag(void) {                                         \
    __gantry_##name##_so_far_##tag = neutral;                                                      \
  }                                                                                                \
  static inline void __gantry_finish_##name##_##tag(void) {                                        \
    __gantry_##name##_##tag = __gantry_##name##_so_far_##tag;                                      \
  }                                                                                                \
  static inline __attribute__((overloadable)) type gantry_group_##name(type b) {                   \
    _Pragma("clang fp reassociate(on)") type a = __gantry_##name##_so_far_##tag;                   \
    __gantry_##name##_so_far_##tag = combined;                                                     \
    __gantry_barrier(__gantry_start_##name##_##tag, __gantry_finish_##name##_##tag);               \
    return __gantry_##name##_##tag;                                                                \
  }
