// The device memory routines accept -1 (omp_initial_device) as the host.
#include "check.h"

int main(void) {
  int value = 19, host = 1;
  int *remote = omp_target_alloc(sizeof value, 0);
  WANT(omp_target_memcpy(remote, &value, sizeof value, 0, 0, 0, -1), 0);
#pragma omp target is_device_ptr(remote) map(from : host) device(0)
  {
    host = omp_is_initial_device();
    *remote += 4;
  }
  WANT(omp_target_memcpy(&value, remote, sizeof value, 0, 0, -1, 0), 0);
  WANT(host, 0);
  WANT(value, 23);
  WANT(omp_target_is_present(&value, -1) != 0, 1);
  WANT(omp_get_mapped_ptr(&value, -1) == &value, 1);
  omp_target_free(remote, 0);
  return verdict();
}
