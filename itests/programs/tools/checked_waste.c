// Each scenario wastes something, which the checker sums up without failing the program.
// RUN: GANTRY_CHECK=on duplicate => 0 .*check: waste: \S*checked_waste.c:\d+:\d+: duplicate transfer \(4 times, 32.0 KiB, [\d.]+ .?s\): 'values' sent the device what it had been sent before.*\n.*check: 0 bugs and 1 case of waste
// RUN: GANTRY_CHECK=on came_back => 0 .*round trip \(once, 8.0 KiB, .*'values' came back from the device unchanged; use map\(to:\)\n.*0 bugs and 1 case of waste
// RUN: GANTRY_CHECK=on each_time => 0 .*repeated allocation \(3 times, 24.0 KiB, .*'values'.*\n.*round trip \(3 times, 24.0 KiB, .*'values' went back to the device unchanged.*\n.*0 bugs and 2 cases of waste
// RUN: GANTRY_CHECK=on left => 0 .*left mapped at exit \(once, 8.0 KiB, .*'values' was never unmapped.*\n.*0 bugs and 1 case of waste
// RUN: GANTRY_CHECK=on failing => 7 .*0 bugs and 0 cases of waste
// RUN: GANTRY_CHECK=perhaps left => 0 .*GANTRY_CHECK.*perhaps.*
#include "check.h"

static double values[1024];

int main(int argc, char **argv) {
  if (SCENARIO("duplicate")) {
#pragma omp target data map(to : values)
    for (int round = 0; round < 4; round++) {
#pragma omp target update to(values)
    }
  } else if (SCENARIO("came_back")) {
#pragma omp target map(tofrom : values)
    (void)values[0];
  } else if (SCENARIO("each_time")) {
    for (int round = 0; round < 4; round++) {
#pragma omp target map(tofrom : values)
      values[0]++;
    }
  } else if (SCENARIO("left")) {
#pragma omp target enter data map(to : values)
  } else {
    return offload(1) ? 7 : 1;
  }
  return verdict();
}
