// Each device has its own constructed copy of a global, and a linked one only while it is mapped.
// RUN:
// FOUR-RUN: OMP_DEFAULT_DEVICE=2 two
// DOUBLE: GPU_DOUBLE_DEVICES=4
#include "check.h"

struct Counter {
  int value;
  Counter() : value(40) {}
} counter;
int linked[4] = {1, 2, 3, 4};
#pragma omp declare target enter(counter) link(linked)

int main(int argc, char **argv) {
  int ran_on = -1;
#pragma omp target map(from : ran_on)
  ran_on = omp_get_device_num();
  WANT(ran_on, SCENARIO("two") ? 2 : 0);
  int last = device_or_last(3);
  if (SCENARIO("two"))
    WANT(omp_get_num_devices(), 4);
  for (int device = 0; device <= last; device++) {
#pragma omp target device(device) map(linked)
    linked[device] += counter.value += device;
    WANT(omp_target_is_present(linked, device), 0);
  }
  WANT(counter.value, 40);
#pragma omp target exit data map(delete : counter) device(last)
#pragma omp target update from(counter) device(last)
  WANT(counter.value, 40 + last);
  WANT(linked[last], 41 + 2 * last);
#pragma omp target device(omp_get_initial_device()) map(from : ran_on)
  ran_on = omp_is_initial_device();
  WANT(ran_on, 1);
  return verdict();
}
