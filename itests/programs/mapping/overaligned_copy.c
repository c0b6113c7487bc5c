// The device copy of an over-aligned object keeps the alignment of its type.
#include "check.h"

struct tile {
  _Alignas(128) char bytes[128];
};

int main(void) {
  static struct tile tiles[8];
  int misaligned = 0;
  for (int k = 0; k < 8; k++) {
    struct tile *t = &tiles[k];
    int host = 1;
#pragma omp target enter data map(to : t[0 : 1])
#pragma omp target map(present, alloc : t[0 : 1]) map(from : host)
    host = omp_is_initial_device();
    WANT(host, 0);
    misaligned += (uintptr_t)omp_get_mapped_ptr(t, 0) % 128 != 0;
  }
  WANT(misaligned, 0);
  return verdict();
}
