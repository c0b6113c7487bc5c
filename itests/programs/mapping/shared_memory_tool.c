// A tool hears of no allocation or copy for an item that is in place, and of each for a close one.
// DOUBLE: GPU_DOUBLE_HOST_ACCESS=1
// LOCAL: another rank shares no memory.
#include <omp.h>
#pragma omp requires unified_shared_memory
#include "tools/tool.h"

static int operations, shared = 1, copied = 2;

static void on_data(DATA_PARAMETERS) {
  if (endpoint == ompt_scope_end) {
    operations++;
    WANT(omp_target_is_present(&shared, 0), 1);
  }
}

static void set_callbacks(void) { ON(target_data_op_emi, on_data); }

int main(void) {
#pragma omp target data map(shared)
  {
#pragma omp target map(always, tofrom : shared)
    shared++;
#pragma omp target update to(shared)
    WANT(operations, 0);
#pragma omp target map(shared) map(close, tofrom : copied)
    copied += shared;
  }
  WANT(operations, 4);
  WANT(copied, 4);
  WANT(omp_target_is_present(&shared, 0), 0);
  return verdict();
}
