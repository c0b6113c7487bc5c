// flang passes a loop's body as a function, and the runtime has the loop. A chunk of 0 means none.
// It emits no barrier after a worksharing loop, and does not say whether that has nowait.
//
// Nor does it say that a loop is ordered. The linker finds those, and has them call
// __gantry_ordered_loop, which runs one chunk after another: the lanes of a warp that run in step
// cannot wait for each other's turns.
#include "schedules.h"

// Runs `statement` with each `index` from `begin` to `end` that falls to a part.
#define FOR_SHARE(index, begin, end, chunk, part, parts, statement)                                \
  for (uint64_t start = (begin) + (uint64_t)(part) * (chunk); start < (end);                       \
       start += (uint64_t)(parts) * (chunk))                                                       \
    for (uint64_t index = start; index < smaller(start + (chunk), end); index++)                   \
  statement

#define DEFINE_LOOPS(suffix, type, ...)                                                            \
  ALWAYS_INLINE void __kmpc_for_static_loop_##suffix(                                              \
      const void *location UNUSED, void (*body)(type, void *), void *shared, type iterations,      \
      type threads UNUSED, type chunk, uint8_t once UNUSED) {                                      \
    FOR_SHARE(index, 0, (uint64_t)iterations, chunk ?: 1, thread_number(), thread_count(),         \
              body(index, shared));                                                                \
    region_barrier();                                                                              \
  }                                                                                                \
  ALWAYS_INLINE void __gantry_ordered_loop_##suffix(                                               \
      const void *location UNUSED, void (*body)(type, void *), void *shared, type iterations,      \
      type threads UNUSED, type chunk, uint8_t once UNUSED) {                                      \
    uint64_t each = chunk ? (uint64_t)chunk : divide_up(iterations, thread_count());               \
    for (uint64_t first = 0; first < (uint64_t)iterations; first += each) {                        \
      if (first / each % thread_count() == thread_number())                                        \
        for (uint64_t index = first; index < smaller(first + each, iterations); index++)           \
          body(index, shared);                                                                     \
      region_barrier();                                                                            \
    }                                                                                              \
  }                                                                                                \
  ALWAYS_INLINE void __kmpc_distribute_static_loop_##suffix(                                       \
      const void *location UNUSED, void (*body)(type, void *), void *shared, type iterations,      \
      type chunk, uint8_t once UNUSED) {                                                           \
    FOR_SHARE(index, 0, (uint64_t)iterations, chunk ?: 1, team_number(), team_count(),             \
              body(index, shared));                                                                \
  }                                                                                                \
  ALWAYS_INLINE void __kmpc_distribute_for_static_loop_##suffix(                                   \
      const void *location UNUSED, void (*body)(type, void *), void *shared, type iterations,      \
      type threads UNUSED, type team_chunk, type thread_chunk, uint8_t once UNUSED) {              \
    uint64_t each = thread_chunk ?: 1,                                                             \
             span = team_chunk ? (uint64_t)team_chunk : each * thread_count();                     \
    if (!team_chunk &&                                                                             \
        !thread_chunk) { /* The usual case, in a form that needs fewer registers. */               \
      for (uint64_t index = team_number() * span + thread_number(); index < (uint64_t)iterations;  \
           index += team_count() * span)                                                           \
        body(index, shared);                                                                       \
      return;                                                                                      \
    }                                                                                              \
    for (uint64_t first = team_number() * span; first < (uint64_t)iterations;                      \
         first += team_count() * span)                                                             \
      FOR_SHARE(index, first, smaller(first + span, iterations), each, thread_number(),            \
                thread_count(), body(index, shared));                                              \
  }

FOR_EACH_LOOP_TYPE(DEFINE_LOOPS)
