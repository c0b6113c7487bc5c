// Needs the device runtime, the C library and the math library, on every device that it has.
#include <math.h>
#include <omp.h>
#include <stdio.h>

int main(void) {
  for (int device = 0; device < omp_get_num_devices(); device++) {
    double sum = 0;
#pragma omp target teams distribute parallel for device(device) reduction(+ : sum)
    for (int index = 0; index < 64; index++)
      sum += pow(sin(index), 2) + pow(cos(index), 2);
#pragma omp target device(device)
    printf("%.3f %s\n", sum, omp_is_initial_device() ? "on the host" : "on a device");
  }
}
