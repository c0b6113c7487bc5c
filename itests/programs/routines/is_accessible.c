// omp_target_is_accessible is true for the host device, and a true answer for another device means
// a region can read that memory.
// DOUBLE: GPU_DOUBLE_HOST_ACCESS=1
// LOCAL: another rank shares no memory.
#include "check.h"

int main(void) {
  int host = 1;
#pragma omp target map(from : host)
  host = omp_is_initial_device();
  WANT(host, 0);
  int *plain = malloc(sizeof *plain), read_back = 0;
  *plain = 88;
  WANT(omp_target_is_accessible(plain, sizeof *plain, omp_get_initial_device()) != 0, 1);
  WANT(omp_target_is_accessible(plain, sizeof *plain, -1) != 0, 1);
  int reachable = omp_target_is_accessible(plain, sizeof *plain, 0);
  WANT(reachable != 0, 1);
  if (reachable) {
#pragma omp target is_device_ptr(plain) map(from : read_back) device(0)
    read_back = *plain;
    WANT(read_back, 88);
  }
  return verdict();
}
