// Critical sections, atomics and locks, each around an update that would otherwise be lost.
// GPU-ONLY
// RUN:
// RUN: relock => 1 gantry: error: .*kernel \S+main_l\d+.*: a thread sets a lock that it holds already.*
#include "check.h"

enum { TEAMS = 4, THREADS = 70 };

#pragma omp begin declare target
static void add_slowly(volatile int *counter) {
  int before = *counter;
  for (int reads = 0; reads < 5; reads++)
    (void)*counter;
  *counter = before + 1;
}
#pragma omp end declare target

static void critical_and_atomic(void) {
  int counters[TEAMS] = {0}, named[TEAMS] = {0};
  double total = 0;
#pragma omp target teams num_teams(TEAMS) map(counters, named, total)
#pragma omp parallel num_threads(THREADS)
  {
#pragma omp critical
    add_slowly(&counters[omp_get_team_num()]);
    if (omp_get_thread_num() % 2) {
#pragma omp critical(odd)
      add_slowly(&named[omp_get_team_num()]);
    }
#pragma omp atomic
    total += 0.5;
  }
  for (int team = 0; team < TEAMS; team++) {
    WANT(counters[team], THREADS);
    WANT(named[team], THREADS / 2);
  }
  WANT(total, TEAMS * THREADS / 2);
}

// On AMD, lanes of one wave may only try a lock; those of different waves may wait for it.
static void locks(void) {
  int waited = 0, tried = 0, depths = 0;
#pragma omp target map(waited, tried, depths)
  {
    omp_lock_t lock;
    omp_nest_lock_t nest;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest);
#pragma omp parallel num_threads(THREADS)
    {
      if (omp_get_thread_num() % 64 == 0) {
        omp_set_lock(&lock);
        add_slowly(&waited);
        omp_unset_lock(&lock);
        omp_set_nest_lock(&nest);
        depths += omp_test_nest_lock(&nest);
        omp_unset_nest_lock(&nest);
        omp_unset_nest_lock(&nest);
      }
#pragma omp barrier
      for (volatile int done = 0; !done;)
        if (omp_test_lock(&lock)) {
          add_slowly(&tried);
          done = 1;
          omp_unset_lock(&lock);
        }
    }
    omp_destroy_lock(&lock);
    omp_destroy_nest_lock(&nest);
  }
  WANT(waited, 2);
  WANT(depths, 4);
  WANT(tried, THREADS);
}

// The optimiser puts these on a thread's stack, where NVIDIA has no atomics.
static void locks_of_one_thread(void) {
  int taken[THREADS];
#pragma omp target teams distribute parallel for map(from : taken)
  for (int index = 0; index < THREADS; index++) {
    omp_lock_t lock;
    omp_nest_lock_t nest;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest);
    if (index % 2)
      omp_set_lock(&lock);
    omp_set_nest_lock(&nest);
    taken[index] = 10 * omp_test_nest_lock(&nest) + omp_test_lock(&lock);
    omp_unset_lock(&lock);
    taken[index] += 100 * omp_test_lock(&lock);
  }
  for (int index = 0; index < THREADS; index++)
    WANT(taken[index], 121 - index % 2);
}

int main(int argc, char **argv) {
  if (SCENARIO("relock")) {
#pragma omp target
    {
      omp_lock_t lock;
      omp_init_lock(&lock);
      omp_set_lock(&lock);
      omp_set_lock(&lock);
    }
  }
  critical_and_atomic();
  locks();
  locks_of_one_thread();
  return verdict();
}
