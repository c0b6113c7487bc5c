// What main.c runs, in C. subject.cpp makes the same of it in C++.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int counter;

#pragma omp begin declare target device_type(nohost)
__attribute__((destructor)) static void end_on_device(void) { printf("device's destructor\n"); }
#pragma omp end declare target

void subject_print(void) {
#pragma omp target
  {
    printf("kernel\n");
    fflush(stdout);
  }
}

void subject_begin(void) {
#pragma omp target enter data map(to : counter)
  subject_print();
}

int subject_step(void) {
  int value = 0;
#pragma omp target map(from : value) map(alloc : counter)
  value = ++counter;
  return counter == 0 ? value : -1;
}

void subject_stop(int from_kernel) {
  if (from_kernel) {
#pragma omp target
    exit(7);
  }
  exit(7);
}

void subject_fail(void) {
#pragma omp target device(99)
  {
  }
}

#ifndef __cplusplus
__attribute__((destructor))
#endif
static void end_subject(void) {
  dprintf(STDOUT_FILENO, "subject's destructor %d\n", subject_step());
}
