// Constructors run in order of priority when an image loads, and destructors at exit, after the
// program's own, which may still use the device.
// GPU-ONLY: sm_90
// OUTPUT: (?s)host destructor saw 12.*PASS.*device destructor 2.*device destructor 1.*
#include "check.h"

#pragma omp begin declare target
volatile int order;

struct Step {
  int number;
  explicit Step(int step) : number(step) { order = order * 10 + step; }
};

Step second __attribute__((init_priority(300))) (2);
Step first __attribute__((init_priority(200))) (1);

#if defined(__NVPTX__)
__attribute__((destructor(200))) static void end_last() { printf("device destructor 1\n"); }
__attribute__((destructor(300))) static void end_first() { printf("device destructor 2\n"); }
#endif
#pragma omp end declare target

static int order_on_device() {
  int seen = 0;
#pragma omp target map(from : seen)
  seen = order;
  return seen;
}

static struct Last {
  ~Last() {
    printf("host destructor saw %d\n", order_on_device());
    verdict();
  }
} last;

int main() { WANT(order_on_device(), 12); }
