// With offload disabled the host is the only device: regions run there (so this case expects the
// host) and the routines use host memory.
// RUN: OMP_TARGET_OFFLOAD=disabled
#include "check.h"

int main(void) {
  int host = 0, value = 12, copy = 0, me = omp_get_initial_device();
#pragma omp target map(from : host)
  host = omp_is_initial_device();
  WANT(host, 1);
  WANT(omp_get_num_devices(), 0);
  WANT(me, 0);
  WANT(omp_get_device_num(), 0);
  int *space = omp_target_alloc(sizeof value, me);
  WANT(omp_target_memcpy(space, &value, sizeof value, 0, 0, me, me), 0);
  WANT(omp_target_memcpy(&copy, space, sizeof value, 0, 0, me, me), 0);
  WANT(copy, 12);
  WANT(omp_target_is_present(&value, me) != 0, 1);
  WANT(omp_get_mapped_ptr(&value, me) == &value, 1);
  omp_target_free(space, me);
  return verdict();
}
