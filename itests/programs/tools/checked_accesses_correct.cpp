// Correct idioms that look like bugs to a checker of single accesses.
// DEVICE-RUNTIME
// HOST-DEVICE: only that has workers.
// LOCAL: a server's kernels are not checked.
// NOT-CLANG-23: the hooks are clang 22's.
// FLAGS: --check
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off => 0 .*check: 0 bugs and .*
// RUN: GANTRY_CHECK=off
#include "check.h"
#include <numeric>
#include <vector>

enum { COUNT = 64 };

struct Padded {
  char tag;
  double value;
  int count;
};

struct Flags {
  unsigned low : 3, high : 5;
};

struct Table {
  int count;
  int *cells;
};

#pragma omp begin declare target
int targets[2] = {4, 5};
int *pointer = &targets[1];
#pragma omp end declare target

static void padding_is_not_data() {
  Padded made[COUNT], copies[COUNT];
#pragma omp target map(alloc : made) map(from : copies)
  for (int index = 0; index < COUNT; index++) {
    made[index].tag = 'a';
    made[index].value = index;
    made[index].count = 1;
    copies[index] = made[index];
  }
  Padded last = copies[COUNT - 1];
  WANT(last.value + last.count, COUNT);
}

static void bit_fields_are_set_one_by_one() {
  Flags flags;
#pragma omp target map(from : flags)
  flags.low = 2, flags.high = 9;
  WANT(flags.low + flags.high, 11);
}

static void nobody_reads_the_unwritten_half() {
  std::vector<int> values(COUNT);
  int *cells = values.data();
#pragma omp target map(from : cells[ : COUNT])
  for (int index = 0; index < COUNT / 2; index++)
    cells[index] = 1;
  WANT(std::accumulate(cells, cells + COUNT / 2, 0), COUNT / 2);
}

static void scratch_memory_is_used_again() {
  for (int round = 0; round < 3; round++) {
    int *cells = static_cast<int *>(calloc(COUNT, sizeof(int)));
    WANT(cells[5], 0);
#pragma omp target map(to : cells[ : COUNT])
    cells[5] = 7;
    free(cells);
  }
}

static void pointers_differ_between_the_sides() {
  int cells[COUNT] = {1, 2}, found = 0;
  Table table{COUNT, cells};
#pragma omp target data map(to : table, table.cells[ : COUNT])
  {
#pragma omp target map(found)
    found = table.cells[1] + *pointer;
    WANT(table.cells == cells, 1);
    WANT(*pointer, 5);
  }
  WANT(found, 7);
}

static void a_kernel_attaches_a_pointer() {
  int cells[COUNT] = {6}, found = 0;
  Table table{COUNT, cells};
#pragma omp target data map(to : table, cells)
  {
#pragma omp target
    table.cells = cells;
    WANT(table.cells[0], 6);
#pragma omp target map(found)
    found = table.cells[0];
  }
  WANT(found + table.cells[0], 12);
}

static void each_side_has_its_own_part() {
  double cells[COUNT] = {};
#pragma omp target data map(to : cells)
  {
#pragma omp target
    cells[0] = cells[1] = 1.5;
    cells[2] = cells[3] + 1;
    sscanf("2.5", "%lf", &cells[1]);
#pragma omp target update from(cells[0 : 1])
    WANT(cells[0] + cells[1] + cells[2], 5);
  }
}

static void an_update_resets_the_device() {
  int cells[COUNT] = {3}, found = 0;
#pragma omp target data map(to : cells)
  for (int round = 0; round < 2; round++) {
#pragma omp target update to(cells)
#pragma omp target map(found)
    found += cells[0]++;
  }
  WANT(found, 6);
}

static void each_device_has_its_own_result() {
  int cells[COUNT] = {};
  for (int device = 0; device < 3; device++) {
    cells[1] = device;
#pragma omp target enter data map(to : cells) device(device)
  }
  for (int device = 0; device < 3; device++) {
#pragma omp target device(device)
    cells[0] += cells[1];
  }
  for (int device = 0; device < 3; device++) {
#pragma omp target exit data map(from : cells) device(device)
    WANT(cells[0], device);
  }
}

static void tasks_wait_for_nowait() {
  int cells[COUNT] = {1}, other = 0;
#pragma omp target map(cells) nowait depend(out : cells)
  cells[0]++;
#pragma omp task shared(cells, other) depend(in : cells)
  other = cells[0];
#pragma omp taskwait
  WANT(other + cells[0], 4);
}

static void routines_fill_and_fetch() {
  int sent[COUNT] = {8}, fetched[COUNT], host = omp_get_initial_device();
  int *cells = static_cast<int *>(omp_target_alloc(sizeof sent, 0));
  omp_target_memcpy(cells, sent, sizeof(int), 0, 0, 0, host);
#pragma omp target is_device_ptr(cells)
  cells[1] = cells[0];
  omp_target_memcpy(fetched, cells, sizeof sent, 0, 0, host, 0);
  omp_target_free(cells, 0);
  WANT(fetched[1], 8);
}

int main() {
  padding_is_not_data();
  bit_fields_are_set_one_by_one();
  nobody_reads_the_unwritten_half();
  scratch_memory_is_used_again();
  pointers_differ_between_the_sides();
  a_kernel_attaches_a_pointer();
  each_side_has_its_own_part();
  an_update_resets_the_device();
  each_device_has_its_own_result();
  tasks_wait_for_nowait();
  routines_fill_and_fetch();
  return verdict();
}
