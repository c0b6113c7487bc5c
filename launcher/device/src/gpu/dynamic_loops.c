// Loops whose threads ask for one chunk after another: dynamic, guided, runtime, auto and ordered.
#include "schedules.h"

// The loop of the outermost region, or of a team outside any.
static uint64_t SHARED loop_lower;
static uint64_t SHARED loop_iterations;
static uint64_t SHARED loop_chunk;
static uint64_t SHARED loop_taken;
static uint32_t SHARED short_loop_taken;
static uint8_t SHARED loop_schedule;
static bool SHARED loop_is_ordered;

// For each thread, the iterations of a loop in which it has not yet asked for a chunk, or else 0.
// That is all there is to a nested region's loop, which starts at 0 and is one chunk.
static uint64_t SHARED unstarted[MAX_THREADS];

INLINE void settle(enum schedule schedule, int64_t chunk) {
  enum { OMP_DYNAMIC = 2, OMP_GUIDED = 3 };
  loop_is_ordered = schedule >= FIRST_ORDERED;
  if (loop_is_ordered)
    schedule -= ORDERED_OFFSET;
  if (schedule == FROM_CONTROLS) {
    union controls controls = get_controls();
    chunk = controls.chunk;
    schedule = controls.schedule == OMP_DYNAMIC  ? DYNAMIC
               : controls.schedule == OMP_GUIDED ? GUIDED
               : chunk > 0                       ? STATIC_CHUNKED
                                                 : STATIC_EVEN;
  }
  loop_schedule = schedule == AUTOMATIC ? STATIC_CHUNKED : schedule;
  loop_chunk = smaller(chunk < 1 ? 1 : chunk, loop_iterations) ?: 1;
  loop_taken = short_loop_taken = 0;
}

static void start_loop(int32_t schedule, uint64_t lower, uint64_t iterations, int64_t chunk) {
  unstarted[hardware_thread()] = iterations;
  if (parallel_level() > 1)
    return;
  region_barrier(); // Some may still be in a nowait loop before this one.
  if (thread_number() == 0) {
    loop_lower = lower;
    loop_iterations = iterations;
    settle(schedule & WITHOUT_MODIFIERS, chunk);
  }
  region_barrier();
}

INLINE struct share chunk_at(uint64_t first, uint64_t count) {
  return (struct share){first,
                        first < loop_iterations ? smaller(count, loop_iterations - first) : 0};
}

INLINE struct share take_guided(void) {
  uint64_t first = ATOMIC(load_n, &loop_taken);
  for (;;) {
    uint64_t fair = (loop_iterations - first) / (2 * thread_count());
    struct share share = chunk_at(first, fair > loop_chunk ? fair : loop_chunk);
    if (!share.count || COMPARE_AND_SWAP(&loop_taken, &first, first + share.count))
      return share;
  }
}

// NVIDIA emulates a 64-bit addition in shared memory by a loop. Each thread overshoots by a chunk.
INLINE uint64_t take_dynamic(void) {
  bool is_short = loop_iterations <= INT32_MAX && loop_chunk <= INT32_MAX / (MAX_THREADS + 1);
  return is_short ? ATOMIC(fetch_add, &short_loop_taken, loop_chunk)
                  : ATOMIC(fetch_add, &loop_taken, loop_chunk);
}

// `after` is where this thread's previous chunk ended, or 0.
INLINE struct share take(uint64_t after) {
  switch (loop_schedule) {
  case DYNAMIC:
    return chunk_at(take_dynamic(), loop_chunk);
  case GUIDED:
    return take_guided();
  case STATIC_EVEN:
    return after ? (struct share){0, 0}
                 : even_share(loop_iterations, thread_number(), thread_count());
  default:
    return chunk_at(after + (after ? thread_count() - 1 : thread_number()) * loop_chunk,
                    loop_chunk);
  }
}

// All threads go through every chunk together, and all but its owner get an empty one. Waiting for
// a turn instead would hang where the lanes of a warp run in step.
INLINE bool take_in_order(uint64_t after, struct share *share) {
  region_barrier();
  uint32_t owner = after / loop_chunk % thread_count();
  *share = chunk_at(after, loop_chunk);
  if (loop_schedule == STATIC_EVEN) {
    uint64_t each = loop_iterations / thread_count(), larger = loop_iterations % thread_count();
    owner = after < larger * (each + 1) || !each ? after / (each + 1) : (after - larger) / each;
    *share = chunk_at(after, each + (owner < larger));
  } else if (loop_schedule != STATIC_CHUNKED) {
    owner = 0;
    *share = chunk_at(after, loop_iterations);
  }
  if (!share->count)
    return false;
  if (owner != thread_number())
    *share = (struct share){after + share->count, 0};
  return true;
}

// `*upper` comes in as that of the thread's previous chunk.
static bool next_chunk(int32_t *has_last, uint64_t *lower, uint64_t *upper) {
  uint64_t all = unstarted[hardware_thread()];
  unstarted[hardware_thread()] = 0;
  bool nested = parallel_level() > 1;
  uint64_t base = nested ? 0 : loop_lower, after = all ? 0 : *upper + 1 - base;
  struct share share = {0, all};
  if (!nested && !loop_iterations)
    return false;
  if (!nested && loop_is_ordered) {
    if (!take_in_order(after, &share))
      return false;
  } else {
    share = nested ? share : take(after);
    if (!share.count)
      return false;
  }
  *lower = base + share.first;
  *upper = *lower + share.count - 1;
  if (share.count)
    *has_last = nested || share.first + share.count == loop_iterations;
  return true;
}

#define DEFINE_DISPATCH(suffix, type, signed_type, unsigned_type)                                  \
  void __kmpc_dispatch_init_##suffix(CALL_SITE, int32_t schedule, type lower, type upper,          \
                                     signed_type step UNUSED, signed_type chunk) {                 \
    start_loop(schedule, lower, upper < lower ? 0 : (unsigned_type)upper - lower + UINT64_C(1),    \
               chunk);                                                                             \
  }                                                                                                \
  int32_t __kmpc_dispatch_next_##suffix(CALL_SITE, int32_t *has_last, type *lower, type *upper,    \
                                        signed_type *stride) {                                     \
    uint64_t first, last = *upper;                                                                 \
    if (!next_chunk(has_last, &first, &last))                                                      \
      return false;                                                                                \
    *lower = first, *upper = last, *stride = 1;                                                    \
    return true;                                                                                   \
  }                                                                                                \
  void __kmpc_dispatch_fini_##suffix(CALL_SITE) {}

FOR_EACH_LOOP_TYPE(DEFINE_DISPATCH)

void __kmpc_dispatch_deinit(CALL_SITE) {}
void __kmpc_ordered(CALL_SITE) {}
void __kmpc_end_ordered(CALL_SITE) {}
