// What openmp.c and opencl.c have in common. Kernels.java has the same sizes and data.
#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { COUNT = 1 << 20, VECTOR_SIDE = 1024, PRODUCT_SIDE = 512, GROUP = 256, TILE = 16 };

// Small whole numbers, so that every order of adding gives the same.
static float *data(int period) {
  float *values = aligned_alloc(4096, COUNT * sizeof *values);
  for (int index = 0; index < COUNT; index++)
    values[index] = index % period;
  return values;
}

static double total_of(const float *values, int count) {
  double total = 0;
  for (int index = 0; index < count; index++)
    total += values[index];
  return total;
}

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

// Prints the mean time of a call in the best of 30 samples of 20 ms, and the first call's result.
static void measure(const char *row, void (*call)(void), double (*result)(void)) {
  call();
  double first = result(), best = 1e300;
  for (int sample = 0; sample < 30; sample++) {
    double start = nanoseconds(), elapsed = 0;
    int calls = 0;
    for (; elapsed < 2e7; calls++, elapsed = nanoseconds() - start)
      call();
    best = elapsed / calls < best ? elapsed / calls : best;
  }
  printf("%s %.0f %.0f\n", row, best, first);
}
