// omp_get_device_num inside a target region returns the number of the device that runs it.
#include "check.h"

int main(void) {
  WANT(omp_get_num_devices() > 0, 1);
  for (int dev = 0; dev < omp_get_num_devices(); dev++) {
    int host = 1, reported = -9;
#pragma omp target device(dev) map(from : host, reported)
    {
      host = omp_is_initial_device();
      reported = omp_get_device_num();
    }
    WANT(host, 0);
    WANT(reported, dev);
  }
  return verdict();
}
