// What remote.c, plain_mpi.c and ping_pong.c have in common.
#pragma once
#include <stdio.h>
#include <time.h>

enum {
  SMALL_BYTES = 64,
  SMALL_CALLS = 10000,
  BULK_BYTES = 128 << 20,
  SMALL_ROUNDS = 60,
  BULK_ROUNDS = 10
};

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

// Prints the mean time of a call in the best of several rounds.
static void print_best(const char *row, void (*call)(void), int rounds, int calls) {
  double best = 1e300;
  for (int round = 0; round < rounds; round++) {
    double start = nanoseconds();
    for (int count = 0; count < calls; count++)
      call();
    double each = (nanoseconds() - start) / calls;
    best = each < best ? each : best;
  }
  printf("%s %.0f\n", row, best);
}
