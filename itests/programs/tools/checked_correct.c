// Correct idioms that look like the checker's bugs.
// RUN: GANTRY_CHECK=on => 0 (.*waste: .*\n)*.*check: 0 bugs and .*
#include "check.h"

enum { COUNT = 64 };
static double values[COUNT], scratch[COUNT];

static void fill(double *into, double value) {
#pragma omp target map(from : into[0 : COUNT])
  for (int index = 0; index < COUNT; index++)
    into[index] = value + index;
}

static double first_of(double *from) {
  double first;
#pragma omp target map(to : from[0 : COUNT]) map(from : first)
  first = from[0];
  return first;
}

static void intermediate_result(void) {
#pragma omp target data map(alloc : scratch)
  {
    fill(scratch, 3);
    WANT(first_of(scratch), 3);
  }
}

static void updated_by_hand(void) {
#pragma omp target data map(to : values)
  {
    values[0] = 5;
#pragma omp target update to(values[0 : 1])
    WANT(first_of(values), 5);
    fill(values, 8);
#pragma omp target update from(values)
  }
  WANT(values[1], 9);
}

static void returned_by_the_outer_mapping(void) {
#pragma omp target data map(from : values)
  fill(values, 20);
  WANT(values[1], 21);
}

static void fetched_by_a_routine(void) {
#pragma omp target data map(alloc : values)
  {
    fill(values, 30);
    omp_target_memcpy(values, omp_get_mapped_ptr(values, 0), sizeof values, 0, 0,
                      omp_get_initial_device(), 0);
  }
  WANT(values[1], 31);
}

static void padding_and_pointers(void) {
  struct {
    int tag;
    double weight;
  } padded[4];
  struct {
    double *items;
    long count;
  } row = {values, 2};
#pragma omp target data map(to : row, row.items[0 : 2])
#pragma omp target map(from : padded) map(to : row)
  for (int index = 0; index < 4; index++) {
    padded[index].tag = index;
    padded[index].weight = row.items[1];
  }
  WANT(padded[3].weight, values[1]);
}

static void offset_section(void) {
  double *middle = values;
#pragma omp target map(middle[10 : 3])
  middle[10] = middle[12] = 40;
  WANT(values[12], 40);
}

static void fetch_half_filled_buffer(void) {
  double buffer[COUNT];
#pragma omp target data map(alloc : buffer)
  {
#pragma omp target
    buffer[0] = 1;
#pragma omp target update from(buffer)
  }
  WANT(buffer[0], 1);
}

static void keep_alignment(void) {
  static _Alignas(16384) char aligned[16384];
#pragma omp target data map(alloc : aligned)
  WANT((uintptr_t)omp_get_mapped_ptr(aligned, 0) % sizeof aligned, 0);
}

int main(void) {
  intermediate_result();
  updated_by_hand();
  returned_by_the_outer_mapping();
  fetched_by_a_routine();
  padding_and_pointers();
  offset_section();
  fetch_half_filled_buffer();
  keep_alignment();
  return verdict();
}
