// What the test programs share. TestProgram describes the directives in their first comment.
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int failures;

#define WANT(got, want) want_equal(#got, __LINE__, (long)(got), (long)(want))

static inline void want_equal(const char *text, int line, long got, long want) {
  if (got != want) {
    __atomic_fetch_add(&failures, 1, __ATOMIC_RELAXED);
    printf("FAIL line %d, %s: got %ld, want %ld\n", line, text, got, want);
  }
}

static inline int verdict_of(int ok) {
  ok = ok && !failures;
  fputs(ok ? "PASS\n" : "FAIL\n", stdout); // One write, even where MPI has turned buffering off.
  fflush(stdout);
  return !ok;
}

static inline int verdict(void) { return verdict_of(1); }

// Runs some regions, and tells whether the last one was on a device.
static inline int offload(int regions) {
  int on_device = 0;
  for (int region = 0; region < regions; region++) {
#pragma omp target map(from : on_device)
    on_device = !omp_is_initial_device();
  }
  return on_device;
}

#ifdef _OPENMP
// Returns a device's number, or that of the last where there are fewer.
static inline int device_or_last(int device) {
  return device < omp_get_num_devices() ? device : omp_get_num_devices() - 1;
}

static inline int on_remote_device(void) { return strchr(omp_get_uid_from_device(0), '@') != NULL; }

static inline int on_host_device(void) {
  return strncmp(omp_get_uid_from_device(0), "host-", 5) == 0;
}
#endif

// Makes the JVM collect garbage while threads run Java, which it does by harmless faults.
static inline int churn(void) {
  enum { CELLS = 150000 };
  long (*cells)[4] = (long (*)[4])calloc(CELLS, sizeof *cells), wrong = 0;
  for (long index = 0; index < CELLS; index++) {
    long *cell = cells[index];
    cell[0] = index;
#pragma omp target enter data map(to : cell[0 : 2])
    cell[0] = -1;
  }
  for (long index = 0; index < CELLS; index++) {
    long *cell = cells[index];
#pragma omp target exit data map(from : cell[0 : 2])
    wrong += cell[0] != index;
  }
  free(cells);
  return !wrong;
}

// Tells whether the program was asked for this one of its scenarios.
#define SCENARIO(name) (argc > 1 && strcmp(argv[1], name) == 0)
