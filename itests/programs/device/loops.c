// Every schedule runs each iteration once, and the static ones where the specification says.
// GPU-ONLY
#include "check.h"

enum { MOST = 300, THREADS = 37, TEAMS = 3 };

#define PRAGMA(...) _Pragma(#__VA_ARGS__)

static int visits[MOST], owners[MOST];

static void want_once(int count, int last) {
  for (int index = 0; index < MOST; index++)
    WANT(visits[index], index < count);
  WANT(last, count - 1);
  memset(visits, 0, sizeof visits);
}

#define LOOP(type, owner, ...)                                                                     \
  do {                                                                                             \
    int last = -1;                                                                                 \
    PRAGMA(omp target __VA_ARGS__ lastprivate(last) map(visits, owners, last))                     \
    for (type index = 0; index < (type)count; index++) {                                           \
      PRAGMA(omp atomic)                                                                           \
      visits[index]++;                                                                             \
      owners[index] = owner;                                                                       \
      last = index;                                                                                \
    }                                                                                              \
    want_once(count, last);                                                                        \
  } while (0)

#define THREAD_LOOP(type, ...) LOOP(type, omp_get_thread_num(), parallel for num_threads(THREADS) __VA_ARGS__)
#define TEAM_LOOP(type, ...)                                                                       \
  LOOP(type, omp_get_team_num(), teams distribute __VA_ARGS__ num_teams(TEAMS))

static void want_round_robin(int count, int chunk, int parts) {
  for (int index = 0; index < count; index++)
    WANT(owners[index], index / chunk % parts);
}

static void want_even(int count, int parts) {
  int run = 0;
  for (int index = 0; index < count; index++) {
    run = index && owners[index] == owners[index - 1] ? run + 1 : 1;
    WANT(run <= (count + parts - 1) / parts && (!index || owners[index] >= owners[index - 1]), 1);
  }
}

static void schedules(int count) {
  THREAD_LOOP(int, schedule(static));
  want_even(count, THREADS);
  THREAD_LOOP(unsigned, schedule(static, 4));
  want_round_robin(count, 4, THREADS);
  THREAD_LOOP(long, schedule(static, 1));
  want_round_robin(count, 1, THREADS);
  THREAD_LOOP(unsigned long, schedule(simd : static, 4));
  THREAD_LOOP(int, schedule(dynamic));
  THREAD_LOOP(unsigned, schedule(monotonic : dynamic, 7));
  THREAD_LOOP(long, schedule(guided, 2));
  THREAD_LOOP(unsigned long, schedule(auto));
  THREAD_LOOP(int, schedule(runtime));
  want_even(count, THREADS);

  TEAM_LOOP(int, );
  TEAM_LOOP(unsigned, dist_schedule(static, 5));
  want_round_robin(count, 5, TEAMS);
  TEAM_LOOP(int, parallel for);
  TEAM_LOOP(long, parallel for dist_schedule(static));
  want_even(count, TEAMS);
  TEAM_LOOP(unsigned, parallel for dist_schedule(static, 50) schedule(static, 3));
  want_round_robin(count, 50, TEAMS);
  TEAM_LOOP(int, parallel for schedule(dynamic, 3));
}

// A chunk as large as the team is the program's choice too, and a reduction does not widen it.
static void chunk_of_team_size(void) {
  int sum = 0;
#pragma omp target teams distribute parallel for num_teams(TEAMS) thread_limit(32)                 \
    dist_schedule(static, 32) reduction(+ : sum) map(owners)
  for (int index = 0; index < MOST; index++)
    sum += owners[index] = omp_get_team_num();
  want_round_robin(MOST, 32, TEAMS);
}

#define ORDERED_LOOP(...)                                                                              \
  do {                                                                                                 \
    int next = 0;                                                                                      \
    PRAGMA(omp target parallel for num_threads(THREADS) ordered __VA_ARGS__ map(visits, owners, next)) \
    for (int index = 0; index < count; index++) {                                                      \
      owners[index] = omp_get_thread_num();                                                            \
      PRAGMA(omp ordered)                                                                              \
      visits[index] = next++ == index;                                                                 \
    }                                                                                                  \
    want_once(count, next - 1);                                                                        \
  } while (0)

static void ordered(int count) {
  ORDERED_LOOP(schedule(static, 3));
  want_round_robin(count, 3, THREADS);
  ORDERED_LOOP(schedule(static));
  want_even(count, THREADS);
  ORDERED_LOOP(schedule(dynamic));
}

static void loops_in_loops(void) {
  int last = 0;
#pragma omp target map(visits, owners, last)
  {
    omp_set_schedule(omp_sched_static, 2);
#pragma omp parallel num_threads(5)
    {
#pragma omp for schedule(runtime) nowait
      for (int row = 0; row < 20; row++) {
        owners[row] = omp_get_thread_num();
#pragma omp parallel for schedule(dynamic)
        for (int column = 0; column < 10; column++)
          visits[10 * row + column]++;
      }
#pragma omp for schedule(dynamic) lastprivate(last)
      for (int index = 200; index < MOST; index++)
        visits[last = index]++;
    }
  }
  want_round_robin(20, 2, 5);
  want_once(MOST, last);
}

#if defined(__NVPTX__) || defined(__AMDGPU__)
void __kmpc_distribute_static_init_4(void *, int, int, int *, int *, int *, int *, int, int);
#else
#define __kmpc_distribute_static_init_4(...) (void)has_last, stride = 0
#endif

// The runtime's bounds stay within the loop variable's type, however long the loop is.
static void longest(void) {
  long covered = 0;
#pragma omp target teams num_teams(TEAMS) reduction(+ : covered)
  {
    int has_last, lower = 0, upper = INT32_MAX - 1, stride;
    __kmpc_distribute_static_init_4(NULL, 0, 91, &has_last, &lower, &upper, &stride, 1, 1 << 30);
    covered += (long)lower + stride <= INT32_MAX ? (long)upper - lower + 1 : -1;
  }
  WANT(covered, INT32_MAX);
}

int main(void) {
  static const int counts[] = {1, 2, THREADS, THREADS + 1, MOST};
  for (unsigned index = 0; index < sizeof counts / sizeof *counts; index++) {
    schedules(counts[index]);
    ordered(counts[index]);
  }
  chunk_of_team_size();
  loops_in_loops();
  longest();
  return verdict();
}
