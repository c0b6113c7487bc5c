// Parallel regions of every size, in SPMD and generic kernels, with barriers in them.
// GPU-ONLY
#include "check.h"

enum { MOST = 128, ROUNDS = 3 };

#pragma omp begin declare target
// Each thread needs what its neighbour wrote before the barrier.
static void pass_around(int *ring, int *size) {
  int self = omp_get_thread_num(), count = omp_get_num_threads();
  ring[self] = self;
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp barrier
    int next = ring[(self + 1) % count];
#pragma omp barrier
    ring[self] = next;
  }
#pragma omp masked filter(count - 1)
  *size = count;
}
#pragma omp end declare target

static void want_ring(const int *ring, int size, int wanted) {
  WANT(size, wanted);
  for (int index = 0; index < wanted; index++)
    WANT(ring[index], (index + ROUNDS) % wanted);
}

static void sizes(void) {
  static const int counts[] = {1, 2, 5, 32, 33, 64};
  for (unsigned index = 0; index < sizeof counts / sizeof *counts; index++) {
    int ring[MOST], size, count = counts[index];
#pragma omp target parallel num_threads(count) map(from : ring, size)
    pass_around(ring, &size);
    want_ring(ring, size, count);

    // The allocation keeps the optimiser from making this one SPMD.
#pragma omp target map(from : ring, size)
    {
      omp_free(omp_alloc(1, omp_default_mem_alloc), omp_default_mem_alloc);
      omp_set_num_threads(count);
#pragma omp parallel
      pass_around(ring, &size);
    }
    want_ring(ring, size, count);

#pragma omp target map(from : ring, size)
    {
      size = -1;
#pragma omp parallel num_threads(count)
      pass_around(ring, &size);
    }
    want_ring(ring, size, count);
  }
}

// What follows a region sees all that it wrote, and the next region sees what came between.
static void in_sequence(void) {
  enum { TEAMS = 5, THREADS = 40 };
  int sums[TEAMS];
#pragma omp target teams num_teams(TEAMS) map(from : sums)
  {
    int cells[THREADS], sum = 0;
    for (int round = 1; round <= ROUNDS; round++) {
#pragma omp parallel num_threads(THREADS)
      cells[omp_get_thread_num()] = sum + round;
      for (int index = 0; index < THREADS; index++)
        sum += cells[index];
    }
    sums[omp_get_team_num()] = sum + omp_get_num_teams();
  }
  for (int team = 0; team < TEAMS; team++)
    WANT(sums[team], ((THREADS * 41 + 2 * THREADS) * 41 + 3 * THREADS) + TEAMS);
}

static void nesting(int never) {
  int wrong = 0, runs = 0;
#pragma omp target map(wrong, runs)
  {
    wrong += omp_get_level() != 0 || omp_in_parallel() || omp_is_initial_device();
#pragma omp parallel num_threads(7) reduction(+ : wrong)
    {
      int outer = omp_get_thread_num();
      omp_set_num_threads(outer + 1);
#pragma omp parallel
      {
        wrong += omp_get_level() != 2 || omp_get_active_level() != 1 || omp_get_num_threads() != 1;
        wrong += omp_get_thread_num() != 0 || omp_get_ancestor_thread_num(1) != outer;
        wrong += omp_get_team_size(1) != 7 || omp_get_team_size(3) != -1;
        wrong += omp_get_max_threads() != outer + 1;
        omp_set_num_threads(99);
#pragma omp barrier
      }
      wrong += omp_get_max_threads() != outer + 1 || omp_get_thread_num() != outer;
    }
    wrong += omp_get_max_threads() != omp_get_thread_limit();
  }
#pragma omp target map(wrong, runs)
  {
    runs = 0;
#pragma omp parallel if (never)
    {
#pragma omp atomic
      runs += omp_get_level() + omp_in_parallel();
    }
  }
  WANT(wrong, 0);
  WANT(runs, 1);
}

static void single_and_sections(void) {
  int singles = 0, seen = 0, sections = 0;
#pragma omp target parallel num_threads(37) map(singles, seen, sections)
  {
#pragma omp single
    singles += 5;
#pragma omp atomic
    seen += singles;
#pragma omp sections reduction(+ : sections)
    {
      sections += 1;
#pragma omp section
      sections += 10;
    }
  }
  WANT(singles, 5);
  WANT(seen, 37 * 5);
  WANT(sections, 11);
}

static void device_queries(void) {
  for (int device = 0; device < omp_get_num_devices(); device++) {
    int number, count, clock_runs;
#pragma omp target device(device) map(from : number, count, clock_runs)
    {
      number = omp_get_device_num();
      count = omp_get_num_devices();
      double start = omp_get_wtime();
      while (omp_get_wtime() == start)
        ;
      clock_runs =
          omp_get_wtime() > start && omp_get_wtime() < start + 100 && omp_get_wtick() < 1e-3;
    }
    WANT(number, device);
    WANT(count, omp_get_num_devices());
    WANT(clock_runs, 1);
  }
}

int main(int argc, char **argv) {
  sizes();
  in_sequence();
  nesting(SCENARIO("never"));
  single_and_sections();
  device_queries();
  return verdict();
}
