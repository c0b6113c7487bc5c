// A Fortran descriptor is attached whole: refreshed when it changes, and the host's is never
// overwritten.
#include "abi.h"

static struct descriptor_like {
  int *base;
  long lower, extent;
} descriptor, seen;

static void attach(long extra_bits) {
  void *bases[] = {&descriptor}, *begins[] = {descriptor.base};
  long sizes[] = {sizeof descriptor}, types[] = {ATTACH | extra_bits};
  __tgt_target_data_begin_mapper(NULL, 0, 1, bases, begins, sizes, types, NULL, NULL);
  omp_target_memcpy(&seen, omp_get_mapped_ptr(&descriptor, 0), sizeof seen, 0, 0, -1, 0);
}

int main(void) {
  int data[10];
  descriptor = (struct descriptor_like){data, 1, 10};
#pragma omp target enter data map(to : data, descriptor)
  attach(0);
  WANT(seen.base, data);
  attach(ALWAYS);
  WANT(seen.base, omp_get_mapped_ptr(data, 0));
  descriptor.extent = 5;
  attach(ALWAYS);
  WANT(seen.extent, 5);
#pragma omp target map(alloc : descriptor)
  descriptor.lower = -99;
#pragma omp target exit data map(from : descriptor)
  WANT(descriptor.base, data);
  WANT(descriptor.lower, 1);
  WANT(omp_target_is_present(&descriptor, 0), 0);
  return verdict();
}
