// The atomic operations of <gantry/kernel.h>.
#pragma once

// Without its qualifiers and its address space.
#define __GANTRY_VALUE(address) __typeof__(*(address) + 0)

#define gantry_atomic_compare_exchange(address, expected, value)                                   \
  __extension__({                                                                                  \
    __GANTRY_VALUE(address) __gantry_found = (expected), __gantry_wanted = (value);                \
    __scoped_atomic_compare_exchange((address), &__gantry_found, &__gantry_wanted, 0,              \
                                     __ATOMIC_RELAXED, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);   \
    __gantry_found;                                                                                \
  })

#define gantry_atomic_exchange(address, value)                                                     \
  __extension__({                                                                                  \
    __GANTRY_VALUE(address) __gantry_old, __gantry_new = (value);                                  \
    __scoped_atomic_exchange((address), &__gantry_new, &__gantry_old, __ATOMIC_RELAXED,            \
                             __MEMORY_SCOPE_DEVICE);                                               \
    __gantry_old;                                                                                  \
  })

#ifdef __AMDGPU__
// clang otherwise chooses instructions that do nothing to pinned or shared memory.
#define __GANTRY_FETCH(operation, address, value)                                                  \
  __extension__({                                                                                  \
    __GANTRY_VALUE(address) __gantry_old;                                                          \
    [[clang::atomic(fine_grained_memory, remote_memory)]] {                                        \
      __gantry_old = __scoped_atomic_fetch_##operation((address), (value), __ATOMIC_RELAXED,       \
                                                       __MEMORY_SCOPE_DEVICE);                     \
    }                                                                                              \
    __gantry_old;                                                                                  \
  })
#else
#define __GANTRY_FETCH(operation, address, value)                                                  \
  __scoped_atomic_fetch_##operation((address), (value), __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#endif

#ifdef __SPIRV__
// Its instructions for floating-point numbers are extensions, which not every driver has.
#define __GANTRY_BY_EXCHANGE(operation, type, combined)                                            \
  static inline type __gantry_atomic_##operation##_##type(void *address, type b) {                 \
    for (type a = *(volatile type *)address;;) {                                                   \
      type wanted = combined;                                                                      \
      if (__scoped_atomic_compare_exchange((type *)address, &a, &wanted, 0, __ATOMIC_RELAXED,      \
                                           __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE))               \
        return a;                                                                                  \
    }                                                                                              \
  }
__GANTRY_BY_EXCHANGE(add, float, a + b)
__GANTRY_BY_EXCHANGE(min, float, __builtin_fminf(a, b))
__GANTRY_BY_EXCHANGE(max, float, __builtin_fmaxf(a, b))
__GANTRY_BY_EXCHANGE(add, double, a + b)
__GANTRY_BY_EXCHANGE(min, double, __builtin_fmin(a, b))
__GANTRY_BY_EXCHANGE(max, double, __builtin_fmax(a, b))

#define __GANTRY_ARITHMETIC(operation, address, value)                                             \
  _Generic(*(address) + 0,                                                                         \
      float: __gantry_atomic_##operation##_float((void *)(address), (value)),                      \
      double: __gantry_atomic_##operation##_double((void *)(address), (value)),                    \
      default: __GANTRY_FETCH(operation, address, value))
#else
#define __GANTRY_ARITHMETIC __GANTRY_FETCH
#endif

#define gantry_atomic_add(address, value) __GANTRY_ARITHMETIC(add, address, value)
#define gantry_atomic_min(address, value) __GANTRY_ARITHMETIC(min, address, value)
#define gantry_atomic_max(address, value) __GANTRY_ARITHMETIC(max, address, value)
#define gantry_atomic_and(address, value) __GANTRY_FETCH(and, address, value)
#define gantry_atomic_or(address, value) __GANTRY_FETCH(or, address, value)
#define gantry_atomic_xor(address, value) __GANTRY_FETCH(xor, address, value)
