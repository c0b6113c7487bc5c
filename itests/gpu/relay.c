// Passes an array through every device in turn, with no stop on the host, and names each device.
#include "check.h"

#if defined(__AMDGPU__)
#define VENDOR 0
#elif defined(__NVPTX__)
#define VENDOR 1
#else
#define VENDOR 2
#endif

enum { LENGTH = 5000 };

int main(void) {
  static int values[LENGTH];
  int *from = values, from_device = omp_get_initial_device();
  for (int device = 0; device < omp_get_num_devices(); device++) {
    int *here = omp_target_alloc(sizeof values, device), vendor;
    WANT(omp_target_memcpy(here, from, sizeof values, 0, 0, device, from_device), 0);
#pragma omp target teams distribute parallel for device(device) is_device_ptr(here) num_teams(2)
    for (int index = 0; index < LENGTH; index++)
      here[index] += index;
#pragma omp target device(device) map(from : vendor)
    vendor = VENDOR;
    printf("%s ", (const char *[]){"amd", "nvidia", "host"}[vendor]);
    from = here;
    from_device = device;
  }
  puts("");
  omp_target_memcpy(values, from, sizeof values, 0, 0, omp_get_initial_device(), from_device);
  for (int index = 0; index < LENGTH; index++)
    WANT(values[index], index * omp_get_num_devices());
  return verdict();
}
