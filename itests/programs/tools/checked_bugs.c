// Each scenario has one bug, which the checker names with its variable, line and remedy.
// RUN: GANTRY_CHECK=on lost => 1 .*check: bug: \S*checked_bugs.c:\d+:\d+: lost result: 'result' was written under map\(from:\), but never reached the host: an outer mapping made at \S+ held it, and was dropped at \S+ without a copy; use map\(always, from:\).*\n.*check: 1 bug and 0 cases of waste
// RUN: GANTRY_CHECK=on lost_at_exit => 1 .*lost result: 'result' .* the program ended without a copy.*\n.*left mapped at exit.*\n.*1 bug and 1 case of waste
// RUN: GANTRY_CHECK=on stale => 1 .*stale data: 'input' was changed on the host, but map\(to:\) did not send it.*use map\(always, to:\).*\n.*1 bug and 0 cases of waste
// RUN: GANTRY_CHECK=on stale_global => 1 .*stale data: 'global' .*'declare target' holds it.*\n.*1 bug and 0 cases of waste
// RUN: GANTRY_CHECK=on unwritten => 1 .*uninitialised data: 'result' was overwritten on the host with 400 bytes that nothing had written on the device, the first at byte 400; use map\(tofrom:\).*\n.*1 bug and 0 cases of waste
// RUN: GANTRY_CHECK=on repeated => 1 .*stale data: 'input'.*\n.*1 bug and 0 cases of waste
// RUN: GANTRY_CHECK=off lost
// HOST-RUN: GANTRY_CHECK=on write 50 => 1 .*out of bounds: 'section\[0:50\]' has 400 bytes on the device, and the kernel reached past their end; enlarge the section in its map clause at \S+, or correct the index\n.*1 bug and 0 cases of waste
// HOST-RUN: GANTRY_CHECK=on write -1 => 1 .*out of bounds: 'section\[0:50\]' .* before their start.*\n.*1 bug and 0 cases of waste
// HOST-RUN: GANTRY_CHECK=on write 500000 => 1 .*out of bounds: 'section\[0:50\]' .* past their end.*\n.*1 bug and 0 cases of waste
// HOST-RUN: GANTRY_CHECK=on read 50 => 1 .*out of bounds: 'section\[0:50\]' .* past their end.*\n.*1 bug and 0 cases of waste
// HOST-RUN: GANTRY_CHECK=on read 49 => 0 .*0 bugs and 0 cases of waste
#include "check.h"

enum { COUNT = 100 };
static double input[COUNT], result[COUNT];
#pragma omp begin declare target
int global = 1;
#pragma omp end declare target

static void write_result(int count) {
#pragma omp target map(from : result)
  for (int index = 0; index < count; index++)
    result[index] = index + 1;
}

static void change_input(int rounds) {
#pragma omp target data map(to : input) map(alloc : result)
  for (int round = 1; round <= rounds; round++) {
    input[7] = round;
#pragma omp target map(to : input)
    result[0] = input[7];
  }
}

static void reach(int writes, long index) {
  double *section = input, found = 0;
#pragma omp target map(to : section[0 : 50]) map(from : found)
  found = writes ? (section[index] = 1) : section[index];
  result[0] = found;
}

int main(int argc, char **argv) {
  if (SCENARIO("lost")) {
#pragma omp target data map(to : result)
    write_result(COUNT);
  } else if (SCENARIO("lost_at_exit")) {
#pragma omp target enter data map(alloc : result)
    write_result(COUNT);
  } else if (SCENARIO("stale") || SCENARIO("repeated")) {
    change_input(SCENARIO("stale") ? 1 : 50);
  } else if (SCENARIO("stale_global")) {
    global = 2;
#pragma omp target map(to : global)
    global++;
  } else if (SCENARIO("unwritten")) {
    write_result(COUNT / 2);
  } else {
    reach(SCENARIO("write"), atol(argv[2]));
  }
  return verdict();
}
