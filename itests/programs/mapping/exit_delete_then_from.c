// When one exit data construct deletes a block and maps an alias of it from, the copy back happens
// (delete comes first).
// FLAGS: -fopenmp-version=60
#include "check.h"

int main(void) {
  int block[6] = {0}, host = 1;
  int *whole = block, *part = block;
  for (int hold = 0; hold < 3; hold++) {
#pragma omp target enter data map(to : block)
  }
#pragma omp target map(present, alloc : block) map(from : host)
  {
    host = omp_is_initial_device();
    block[1] = 71;
    block[4] = 72;
  }
#pragma omp target exit data map(delete : whole[ : ]) map(from : part[0 : 2])
  WANT(host, 0);
  WANT(block[1], 71);
  WANT(block[4], 0);
  WANT(omp_target_is_present(block, 0), 0);
  return verdict();
}
