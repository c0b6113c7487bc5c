// With unified shared memory a region uses the host's storage, unless close asks for a copy.
// As on LLVM, present accepts what was never mapped.
// DOUBLE: GPU_DOUBLE_HOST_ACCESS=1
// LOCAL: another rank shares no memory.
#include <omp.h>
#pragma omp requires unified_shared_memory
#include "check.h"

int global = 1, linked = 2;
#pragma omp declare target enter(global) link(linked)

int main(void) {
  int value = 3, *heap = calloc(1, sizeof *heap);
  uintptr_t shared = 0, close = 0;
#pragma omp target map(present, to : value) map(from : shared) map(linked)
  {
    shared = (uintptr_t)&value;
    *heap = global++ + linked++ + value;
  }
  WANT(shared, &value);
  WANT(*heap * 100 + global * 10 + linked, 623);
#pragma omp target map(close, to : value) map(from : close)
  close = (uintptr_t)&value + (value++ - 3);
  WANT(close != shared && value == 3, 1);
  return verdict_of(offload(1));
}
