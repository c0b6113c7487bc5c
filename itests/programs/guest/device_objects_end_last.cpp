// The device's static objects outlive the program's, although its image was loaded later.
// OUTPUT: PASS\ndevice object ends\n
#include "check.h"

#pragma omp begin declare target
struct Store {
  volatile int value = 5;
  ~Store() {
    value = 0;
    if (!omp_is_initial_device())
      puts("device object ends");
  }
} store;
#pragma omp end declare target

static int stored() {
  int value = -1;
#pragma omp target map(from : value)
  value = store.value;
  return value;
}

static struct Last {
  ~Last() { verdict_of(stored() == 5); }
} last;

int main() { WANT(stored(), 5); }
