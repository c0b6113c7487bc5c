// Every construct at once, with lanes that diverge, for awkward numbers of threads and in both
// modes.
// GPU-ONLY
#include "check.h"

enum { ITERATIONS = 333, ORDERED = 20 };

struct results {
  int threads, stale, critical, atomic, single, sections, next, disorder, nested, tasks, serial;
  long dynamic, slots[256];
};

#define ADD(place, amount) _Pragma("omp atomic") place += amount

#pragma omp begin declare target
// Takes each lane its own time.
__attribute__((noinline)) static int dawdle(int from) {
  return from <= 1 ? 0 : 1 + dawdle(from % 2 ? from / 3 : from / 2);
}

__attribute__((noinline)) static void count_one(int *counter) { ++*counter; }

static void diverge(struct results *all) {
  int own = omp_get_thread_num(), threads = omp_get_num_threads();
  if (own == 0)
    all->threads = threads;
  all->slots[own] = own + 1000 * dawdle(own);
#pragma omp barrier
  ADD(all->stale, all->slots[(own + 67) % threads] % 1000 != (own + 67) % threads);
  if (own % 3 != 1) {
#pragma omp critical
    count_one(&all->critical);
  } else {
#pragma omp critical(outer)
#pragma omp critical
    all->critical++;
  }
  for (int round = 0; round < own % 4; round++) {
    ADD(all->atomic, 1);
  }
#pragma omp single
  all->single++;
#pragma omp sections
  {
#pragma omp section
    ADD(all->sections, 1);
#pragma omp section
    ADD(all->sections, 2);
  }
  // Some threads are still in the first loop when others set up the second.
#pragma omp for schedule(dynamic, 2) nowait
  for (int index = 0; index < ITERATIONS; index++) {
    ADD(all->dynamic, index + (dawdle(index) < 0));
  }
#pragma omp for schedule(guided)
  for (int index = 1000; index < 1000 + 2 * ITERATIONS; index++) {
    ADD(all->dynamic, 1);
  }
#pragma omp for ordered schedule(static, 3)
  for (int index = 0; index < ORDERED; index++) {
#pragma omp ordered
    all->disorder += all->next++ != index;
  }
  if (own % 2) {
    int seen = 0;
#pragma omp parallel shared(seen)
    seen += omp_get_num_threads() + omp_get_level();
    ADD(all->nested, seen);
  }
  if (own % 5 == 0) {
    int done = 0;
#pragma omp task shared(done)
    done = 1;
#pragma omp taskwait
    ADD(all->tasks, done);
  }
}
#pragma omp end declare target

static void check(const struct results *all, long sum, int wanted) {
  int threads = all->threads, atomic = 0;
  for (int own = 0; own < threads; own++)
    atomic += own % 4;
  WANT(threads >= 1 && threads <= wanted, 1);
  WANT(all->stale, 0);
  WANT(all->critical, threads);
  WANT(all->atomic, atomic);
  WANT(all->single, 1);
  WANT(all->sections, 3);
  WANT(all->dynamic, ITERATIONS * (ITERATIONS - 1) / 2 + 2 * ITERATIONS);
  WANT(all->next, ORDERED);
  WANT(all->disorder, 0);
  WANT(all->nested, threads / 2 * 3);
  WANT(all->tasks, (threads + 4) / 5);
  WANT(sum, threads * (threads - 1) / 2);
}

static void in_both_modes(int limit, int threads) {
  struct results spmd = {0}, generic = {0};
  long sum = 0;
#pragma omp target parallel thread_limit(limit) num_threads(threads) map(spmd) reduction(+ : sum)
  {
    diverge(&spmd);
    sum += omp_get_thread_num();
  }
  check(&spmd, sum, threads);
  sum = 0;
#pragma omp target teams num_teams(1) thread_limit(limit) map(generic, sum)
  {
    count_one(&generic.serial);
#pragma omp parallel num_threads(threads) reduction(+ : sum)
    {
      diverge(&generic);
      sum += omp_get_thread_num();
    }
    count_one(&generic.serial);
  }
  check(&generic, sum, threads);
  WANT(generic.serial, 2);
}

int main(void) {
  static const int shapes[][2] = {{1, 1},   {5, 5},   {63, 63},  {64, 1},   {64, 32},
                                  {64, 64}, {96, 65}, {128, 64}, {130, 129}};
  for (unsigned each = 0; each < sizeof shapes / sizeof *shapes; each++)
    in_both_modes(shapes[each][0], shapes[each][1]);
  return verdict();
}
