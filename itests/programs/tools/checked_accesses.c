// With --check, each scenario's one bug is named at the line of its access.
// DEVICE-RUNTIME
// HOST-DEVICE: only that has workers.
// LOCAL: a server's kernels are not checked.
// NOT-CLANG-23: the hooks are clang 22's.
// FLAGS: --check
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off no_update_from => 1 .*check: bug: \S*checked_accesses.c:101:\d+: stale data: 'data\[:COUNT\]' is read by the host, but a kernel has changed it .*add 'target update from'.*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off no_update_to => 1 .*check: bug: \S*checked_accesses.c:201:\d+: stale data: 'data\[:COUNT\]' is read by a kernel at byte 56, .*add 'target update to'.*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off library_wrote => 1 .*check: bug: \S*checked_accesses.c:201:\d+: stale data: 'data\[:COUNT\]' is read by a kernel at byte \d+, .*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off library_reads => 1 .*check: bug: \S*checked_accesses.c:301:\d+: stale data: 'data\[:COUNT\]' is read by the host.*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off to_for_tofrom => 1 .*check: bug: \S*checked_accesses.c:101:\d+: lost result: 'data\[:COUNT\]' is read by the host, .* without a copy back; use map\(tofrom:\).*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off lost_and_sent_again => 1 .*check: bug: \S*checked_accesses.c:201:\d+: lost result: 'data\[:COUNT\]' is read by a kernel at byte 56, which an earlier kernel has changed.*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off wrong_update => 1 .*check: bug: \S*checked_accesses.c:101:\d+: lost result: .* the copy to the device at \S+ has overwritten that.*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off stale_global => 1 .*check: bug: \S*checked_accesses.c:401:\d+: stale data: 'global' is read by a kernel at byte 0, .* by 'declare target'.*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off global_not_fetched => 1 .*check: bug: \S*checked_accesses.c:501:\d+: stale data: 'global' is read by the host.*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off alloc_for_to => 1 .*check: bug: \S*checked_accesses.c:201:\d+: uninitialised data: 'data\[:COUNT\]' is read by a kernel at byte \d+, .*use map\(to:\) or map\(tofrom:\).*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off half_written => 1 .*check: bug: \S*checked_accesses.c:101:\d+: uninitialised data: 'data\[:COUNT\]' is read by the host, .*use map\(tofrom:\).*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off atomic_on_from => 1 .*check: bug: \S*checked_accesses.c:601:\d+: uninitialised data: 'count' is read by a kernel at byte 0.*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off one_past => 1 .*check: bug: \S*checked_accesses.c:201:\d+: out of bounds: 'data\[:COUNT - 1\]' has 792 bytes on the device, and a kernel reads byte 792; .*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off one_before => 1 .*check: bug: \S*checked_accesses.c:201:\d+: out of bounds: 'data\[1:COUNT - 1\]' has 792 bytes on the device, and a kernel reads byte -8; .*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off long_heap_section => 1 .*check: bug: \S*checked_accesses.c:701:\d+: oversized section: 'data\[:COUNT \+ 1\]' has 808 bytes, but its object on the host ends after 800; .*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off long_stack_section => 1 .*check: bug: \S*checked_accesses.c:801:\d+: oversized section: 'local\[:count\]' has 36 bytes, but its object on the host ends after 32; .*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off allocation_overrun => 1 .*check: bug: \S*checked_accesses.c:901:\d+: out of bounds: 'cells' has 1024 bytes on the device, and a kernel writes byte 1024; .* enlarge the allocation at \S*checked_accesses.c:\d+:\d+\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off after_free => 1 .*check: bug: \S*checked_accesses.c:901:\d+: dangling pointer: 'cells' was freed, and a kernel still writes it.*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off device_pointer => 1 .*check: bug: \S*checked_accesses.c:1001:\d+: device pointer: .* is used by the host through its address on the device.*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off nowait_read => 1 .*check: bug: \S*checked_accesses.c:101:\d+: nowait race: 'data\[:COUNT\]' is read by the host while the nowait construct at \S+ still has it.*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off nowait_write => 1 .*check: bug: \S*checked_accesses.c:1101:\d+: nowait race: 'data\[:COUNT\]' is written by the host .*\n.*check: 1 bug and .*
// RUN: GANTRY_CHECK=off one_past
#include "check.h"

enum { COUNT = 100, CELLS = 256 };
static double *data;
static volatile double sink;

#pragma omp begin declare target
int global = 1;
#pragma omp end declare target

static void read_on_host(void) {
  for (int index = 0; index < COUNT; index++)
#line 101
    sink += data[index];
}

static void read_on_device(void) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int index = 0; index < COUNT; index++)
#line 201
    sum += data[index];
  sink = sum;
}

static void change_on_device(void) {
#pragma omp target
  data[7] = 2.1;
}

static void with_data_mapped(char **argv, int argc) {
#pragma omp target enter data map(to : data[ : COUNT])
  if (SCENARIO("no_update_to")) {
    data[7] = 2.1;
    read_on_device();
  } else if (SCENARIO("library_wrote")) {
    sscanf("2.1", "%lf", data + 7);
    read_on_device();
  } else if (SCENARIO("library_reads")) {
    change_on_device();
#line 301
    fwrite(data, sizeof *data, COUNT, fopen("/dev/null", "w"));
  } else {
    change_on_device();
#pragma omp target update to(data[ : COUNT]) if (SCENARIO("wrong_update"))
    read_on_host();
  }
}

static void with_global(int changed_on_host) {
  int copy = 0;
  if (changed_on_host) {
    global = 2;
#pragma omp target map(from : copy)
#line 401
    copy = global;
  } else {
#pragma omp target
    global = 3;
#line 501
    copy = global;
  }
  sink = copy;
}

static void count_atomically(void) {
  int count = 0;
#pragma omp target map(from : count)
#pragma omp atomic
#line 601
  count++;
}

static void map_too_much(int on_heap, int count) {
  int local[8] = {0};
  if (on_heap) {
#line 701
#pragma omp target enter data map(to : data[ : COUNT + 1])
  } else {
#line 801
#pragma omp target enter data map(to : local[ : count])
  }
}

static void with_allocation(char **argv, int argc) {
  int *cells = omp_target_alloc(CELLS * sizeof *cells, 0), last = CELLS - 1;
  if (SCENARIO("after_free"))
    omp_target_free(cells, 0);
  last += SCENARIO("allocation_overrun");
#pragma omp target is_device_ptr(cells)
#line 901
  cells[last] = 1;
  if (SCENARIO("device_pointer"))
#line 1001
    sink = cells[last];
}

static void without_waiting(int reads) {
#pragma omp target map(tofrom : data[ : COUNT]) nowait
  data[7] = 2.1;
  if (reads)
    read_on_host();
  else
#line 1101
    data[8] = 1;
#pragma omp taskwait
}

int main(int argc, char **argv) {
  data = calloc(COUNT, sizeof *data);
  if (SCENARIO("to_for_tofrom") || SCENARIO("lost_and_sent_again")) {
#pragma omp target data map(to : data[ : COUNT])
    change_on_device();
    if (SCENARIO("to_for_tofrom"))
      read_on_host();
    else
#pragma omp target data map(to : data[ : COUNT])
      read_on_device();
  } else if (SCENARIO("stale_global") || SCENARIO("global_not_fetched")) {
    with_global(SCENARIO("stale_global"));
  } else if (SCENARIO("alloc_for_to")) {
#pragma omp target data map(alloc : data[ : COUNT])
    read_on_device();
  } else if (SCENARIO("half_written")) {
#pragma omp target data map(from : data[ : COUNT])
    change_on_device();
    read_on_host();
  } else if (SCENARIO("atomic_on_from")) {
    count_atomically();
  } else if (SCENARIO("one_past")) {
#pragma omp target data map(to : data[ : COUNT - 1])
    read_on_device();
  } else if (SCENARIO("one_before")) {
#pragma omp target data map(to : data[1 : COUNT - 1])
    read_on_device();
  } else if (SCENARIO("long_heap_section") || SCENARIO("long_stack_section")) {
    map_too_much(SCENARIO("long_heap_section"), argc + 7);
  } else if (SCENARIO("allocation_overrun") || SCENARIO("after_free") ||
             SCENARIO("device_pointer")) {
    with_allocation(argv, argc);
  } else if (SCENARIO("nowait_read") || SCENARIO("nowait_write")) {
    without_waiting(SCENARIO("nowait_read"));
  } else {
    with_data_mapped(argv, argc);
  }
  return verdict();
}
