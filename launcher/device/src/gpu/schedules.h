// The compiler's numbers for loop schedules. Its loops count from a lower to an upper bound by 1.
#pragma once

#include "runtime.h"

enum schedule {
  STATIC_CHUNKED = 33,
  STATIC_EVEN = 34,
  DYNAMIC = 35,
  GUIDED = 36,
  FROM_CONTROLS = 37,
  AUTOMATIC = 38,
  STATIC_SIMD = 45,
  FIRST_ORDERED = 65,
  ORDERED_OFFSET = FIRST_ORDERED - STATIC_CHUNKED,
  DISTRIBUTE_CHUNKED = 91,
  ACROSS_TEAMS = 93, // From clang 23: one loop for the threads of all teams.
  WITHOUT_MODIFIERS = (1 << 29) - 1,
};

struct share {
  uint64_t first, count;
};

// Splits iterations into one run for each part, of sizes that differ by at most one.
INLINE struct share even_share(uint64_t iterations, uint32_t part, uint32_t parts) {
  uint64_t each = iterations / parts, larger = iterations % parts;
  return (struct share){part * each + smaller(part, larger), each + (part < larger)};
}

// Defines something for each of the compiler's four types of loop variable.
#define FOR_EACH_LOOP_TYPE(define)                                                                 \
  define(4, int32_t, int32_t, uint32_t) define(4u, uint32_t, int32_t, uint32_t)                    \
      define(8, int64_t, int64_t, uint64_t) define(8u, uint64_t, int64_t, uint64_t)
