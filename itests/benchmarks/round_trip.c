// round_trip [TRIPS]: prints the nanoseconds of a kernel's call to the host, and of a bare
// ping-pong between two threads. The two take turns, so that both meet the same placement on cores,
// and each figure is the median.
#include <gantry/rpc.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// LLVM's libc has this call for tests: a word goes to the handler, and comes back one larger.
enum { INCREMENT = 'c' << 24 | 1 << 15, ROUNDS = 21 };

static int trips = 200000;
static _Alignas(128) atomic_int ping;
static _Alignas(128) atomic_int pong;

static void await(atomic_int *flag, int value) {
  while (atomic_load_explicit(flag, memory_order_acquire) != value)
    __builtin_ia32_pause();
}

static void *answer(void *unused) {
  for (int trip = 1; trip <= trips; trip++) {
    await(&ping, trip);
    atomic_store_explicit(&pong, trip, memory_order_release);
  }
  return unused;
}

static void ping_pong(void) {
  pthread_t other;
  ping = pong = 0;
  pthread_create(&other, NULL, answer, NULL);
  for (int trip = 1; trip <= trips; trip++) {
    atomic_store_explicit(&ping, trip, memory_order_release);
    await(&pong, trip);
  }
  pthread_join(other, NULL);
}

static void call_host(void) {
#pragma omp target firstprivate(trips)
  for (long trip = 0; trip < trips; trip++) {
    long value = trip;
    gantry_rpc_exchange(INCREMENT, &value, sizeof value);
    if (value != trip + 1)
      abort();
  }
}

static double nanos_of(void (*work)(void)) {
  usleep(5000); // Lets the other's threads come to rest.
  double start = omp_get_wtime();
  work();
  return (omp_get_wtime() - start) * 1e9 / trips;
}

static int compare(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *rounds) {
  qsort(rounds, ROUNDS, sizeof *rounds, compare);
  return rounds[ROUNDS / 2];
}

int main(int argc, char **argv) {
  trips = argc > 1 ? atoi(argv[1]) : trips;
  double bare[ROUNDS], ours[ROUNDS], ratios[ROUNDS];
  for (int round = 0; round < ROUNDS; round++) {
    bare[round] = nanos_of(ping_pong);
    ours[round] = nanos_of(call_host);
    ratios[round] = ours[round] / bare[round];
  }
  printf("a kernel's call to the host: %.0f ns; a bare ping-pong: %.0f ns; %.2f times as long\n",
         median(ours), median(bare), median(ratios));
}
