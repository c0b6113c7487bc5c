// Under the checker a kernel cannot reach the host's memory, whichever compiler has built it.
// HOST-DEVICE: only that has workers.
// LOCAL: a server's kernels are not checked.
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off pointer => 1 .*check: bug: \S*checked_pointers.c:101:\d+: unmapped pointer: 'unmapped' leads a kernel to the host's memory.*map\(unmapped\[:n\]\).*\n.*the device has crashed.*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off member => 1 .*check: bug: \S*checked_pointers.c:201:\d+: unmapped member: 'table' has a pointer to the host's memory at byte 8, .*\n.*the device has crashed.*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off null => 1 .*check: bug: \S*checked_pointers.c:101:\d+: crash: a kernel is ended by SIGSEGV, through a null .*\n.*the device has crashed.*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off host_crash => 139 .*check: bug: \S*checked_pointers.c:301:\d+: crash: the program is ended by SIGSEGV, through a null .*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off result => 1 .*check: bug: .*uninitialised data: 'sum' came back with the NaN .* look at 'cells\[:COUNT\]' at .*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off exit => 3 .*check: 0 bugs and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off rows => 0 .*check: 0 bugs and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off long_section => 139 (?s).*check: bug: .*uninitialised data: 'cells\[:1 << 24\]'.*
// RUN: GANTRY_CHECK=on host_overflow => 139 .*check: bug: .*crash: the program is ended by SIGSEGV.*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on kernel_overflow => 1 .*check: bug: .*crash: a kernel has ended its process .*\n.*the device has crashed.*\n.*check: 1 bug and .*
#include "check.h"
#include <sys/wait.h>

enum { COUNT = 100 };

struct table {
  long count;
  double *cells;
};

static double sum_through(double *unmapped, double *mapped) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(to : mapped[ : COUNT])
  for (int index = 0; index < COUNT; index++)
#line 101
    sum += mapped[index] * unmapped[index];
  return sum;
}

static void follow_member(struct table table) {
#pragma omp target map(table)
#line 201
  table.cells[table.count - 1] = 1;
}

static double sum_of_unsent(double *cells) {
  double sum = 0;
#pragma omp target map(alloc : cells[ : COUNT]) map(sum)
  for (int index = 0; index < COUNT; index++)
    sum += cells[index];
  return sum;
}

static int descend(int depth) {
  volatile char room[1024] = {1};
  return depth > 0 ? descend(depth + 1) + room[0] : 0;
}

// The table is mapped while it is being filled, and each row is attached.
static void attach_rows(void) {
  int *rows[3] = {0}, sum = 0;
  for (int row = 0; row < 3; row++) {
    rows[row] = calloc(8, sizeof(int));
    rows[row][7] = 1;
#pragma omp target enter data map(to : rows[ : 3])
#pragma omp target enter data map(to : rows[row][ : 8])
  }
#pragma omp target map(sum)
  sum = rows[0][7] + rows[1][7] + rows[2][7];
  WANT(sum, 3);
  WANT(wait(NULL), -1); // The worker is no child of the program's.
}

int main(int argc, char **argv) {
  double *cells = calloc(COUNT, sizeof *cells), *others = calloc(COUNT, sizeof *others);
  if (SCENARIO("pointer") || SCENARIO("null")) {
    cells[0] = sum_through(SCENARIO("null") ? NULL : cells, others);
  } else if (SCENARIO("member")) {
    follow_member((struct table){COUNT, cells});
  } else if (SCENARIO("host_crash")) {
    offload(1);
#line 301
    *(volatile char *)argv[argc] = 1;
  } else if (SCENARIO("long_section")) {
#pragma omp target map(from : cells[ : 1 << 24])
    cells[0] = 1;
  } else if (SCENARIO("host_overflow")) {
    descend(offload(1));
  } else if (SCENARIO("kernel_overflow")) {
#pragma omp target teams distribute parallel for map(from : cells[ : 2])
    for (int i = 0; i < 2; i++)
      cells[i] = descend(i);
  } else if (SCENARIO("result")) {
    cells[0] = sum_of_unsent(cells);
  } else if (SCENARIO("exit")) {
#pragma omp target
    exit(3);
  } else {
    attach_rows();
  }
  return verdict();
}
