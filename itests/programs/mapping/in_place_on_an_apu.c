// An APU maps in place, but a program that requires nothing keeps the rules of every other device.
// RUN:
// RUN: absent => 1 gantry: error: .*'value' .*'present' modifier.*
// GPU-ONLY: gfx
// DOUBLE: HSA_DOUBLE_APU=1 GPU_DOUBLE_HOST_ACCESS=1
#include "check.h"

int own = 1;
#pragma omp declare target enter(own)

int main(int argc, char **argv) {
  int value = 1;
  struct {
    int *pointer;
  } holder = {&own};
#pragma omp target data map(value) if (!SCENARIO("absent"))
  {
#pragma omp target map(present, alloc : value)
    value++;
    WANT(omp_get_mapped_ptr(&value, 0), &value);
#pragma omp target map(holder, holder.pointer[0 : 1])
    *holder.pointer += value;
  }
  WANT(omp_target_is_present(&value, 0), 0);
  WANT(own, 1);
#pragma omp target update from(own)
  WANT(own, 3);
  return verdict();
}
