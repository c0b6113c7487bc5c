// Under unified shared memory a declare target variable is always present, and a linked one while
// it is mapped. Kernels reach the host's own, whatever close says.
// DOUBLE: GPU_DOUBLE_HOST_ACCESS=1
// LOCAL: another rank shares no memory.
#include <omp.h>
#pragma omp requires unified_shared_memory
#include "check.h"

#define PRESENT(item) omp_target_is_present(&(item), 0)

int entered[64], linked[64];
static int hidden[16];
#pragma omp declare target enter(entered, hidden) link(linked)

#pragma omp begin declare target
static int sum(void) { return entered[40] + linked[40]; }
#pragma omp end declare target

int main(void) {
  WANT(PRESENT(entered[0]) + PRESENT(entered[63]) + PRESENT(hidden[15]), 3);
  WANT(omp_get_mapped_ptr(entered + 40, 0), entered + 40);
  WANT(PRESENT(linked), 0);
#pragma omp target data map(entered, linked)
  WANT(PRESENT(linked[63]), 1);
#pragma omp target exit data map(delete : entered)
  WANT(PRESENT(entered[63]) * 10 + PRESENT(linked), 10);

  int *alias = entered + 40;
#pragma omp target map(close, alloc : alias[0 : 4])
  alias[0] = 1;
#pragma omp target map(close, tofrom : entered[40 : 4], linked[40 : 4])
  linked[40] = ++entered[40];
  linked[40]++;
#pragma omp target
  hidden[15] = sum();
  WANT(hidden[15], 5);
  return verdict_of(offload(1));
}
