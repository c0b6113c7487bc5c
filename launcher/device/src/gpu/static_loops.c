// Loops whose iterations are dealt out beforehand, to teams or to threads.
#include "schedules.h"

enum { MAX_ROUNDS_PER_REGION = 256 };

// A part's first chunk, counted from the loop's lower bound, and the distance to its next.
struct plan {
  uint64_t first, count, stride;
  bool has_last;
};

// Nothing reaches further than just past the loop, so that the compiler's sums do not overflow.
INLINE struct plan deal(uint64_t iterations, uint64_t chunk, uint64_t part, uint64_t parts) {
  if (!chunk) {
    struct share share = even_share(iterations, part, parts);
    uint64_t rest = iterations - share.first;
    return (struct plan){share.first, share.count, rest, share.count && share.count == rest};
  }
  chunk = smaller(chunk, iterations) ?: 1;
  uint64_t first = smaller(part * chunk, iterations), rest = iterations - first;
  return (struct plan){first, smaller(chunk, rest), smaller(parts * chunk, rest),
                       rest && (iterations - 1) / chunk % parts == part};
}

INLINE struct plan deal_to_threads(int32_t schedule, uint64_t iterations, int64_t chunk) {
  switch (schedule & WITHOUT_MODIFIERS) {
  case STATIC_CHUNKED:
    if (chunk <= 1) // The usual case, in few instructions.
      return (struct plan){thread_number(), 1, thread_count(),
                           (iterations - 1) % thread_count() == thread_number()};
    return deal(iterations, chunk, thread_number(), thread_count());
  case ACROSS_TEAMS:
    return deal(iterations, chunk < 1 ? 1 : chunk,
                (uint64_t)team_number() * thread_count() + thread_number(),
                (uint64_t)team_count() * thread_count());
  case STATIC_SIMD:
    chunk = chunk < 1 ? 1 : chunk;
    return deal(iterations, divide_up(divide_up(iterations, thread_count()), chunk) * chunk,
                thread_number(), thread_count());
  default:
    return deal(iterations, 0, thread_number(), thread_count());
  }
}

// Each chunk is a parallel region that ends in a reduction, and clang's default gives each thread
// only one iteration of it. So where the choice is ours, a region takes many such rounds: as many
// as leave the compiler's last step short of overflow.
INLINE uint64_t widen_default(uint64_t iterations, uint64_t chunk) {
  uint64_t round = chunk * team_count(), rounds = divide_up(iterations, round);
  uint64_t most = smaller(MAX_ROUNDS_PER_REGION, (~iterations & INT32_MAX) / (round + chunk)) ?: 1;
  return chunk * divide_up(rounds, divide_up(rounds, most) ?: 1);
}

INLINE struct plan deal_to_teams(int32_t schedule, uint64_t iterations, int64_t chunk) {
  if ((schedule & WITHOUT_MODIFIERS) != DISTRIBUTE_CHUNKED)
    chunk = 0;
  else if (chunk < 1)
    chunk = 1;
  else if (team_mode == MODE_SPMD && team_launch && asked_for_default_chunk)
    chunk = widen_default(iterations, chunk);
  struct plan plan = deal(iterations, chunk, team_number(), team_count());
  // Only the team variables of thread 0 are in use, so only it has a lastprivate value.
  if (team_mode == MODE_SPMD && has_team_variables && hardware_thread() != 0)
    plan.has_last = false;
  return plan;
}

#define DEFINE_INIT(name, deal, type, signed_type, unsigned_type)                                  \
  ALWAYS_INLINE void name(CALL_SITE, int32_t schedule, int32_t *has_last, type *lower,             \
                          type *upper, signed_type *stride, signed_type step UNUSED,               \
                          signed_type chunk) {                                                     \
    struct plan plan =                                                                             \
        deal(schedule, (unsigned_type)((unsigned_type) * upper - *lower + 1), chunk);              \
    *lower += (unsigned_type)plan.first;                                                           \
    *upper = *lower + (unsigned_type)plan.count - 1;                                               \
    *stride = plan.stride;                                                                         \
    *has_last = plan.has_last;                                                                     \
  }

#define DEFINE_INITS(suffix, ...)                                                                  \
  DEFINE_INIT(__kmpc_for_static_init_##suffix, deal_to_threads, __VA_ARGS__)                       \
  DEFINE_INIT(__kmpc_distribute_static_init_##suffix, deal_to_teams, __VA_ARGS__)

FOR_EACH_LOOP_TYPE(DEFINE_INITS)

void __kmpc_for_static_fini(CALL_SITE) {}
void __kmpc_distribute_static_fini(CALL_SITE) {}
