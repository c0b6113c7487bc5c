// The part of the device runtime that the host fills in when it loads an image.
#include "environment.h"

struct device_environment __omp_rtl_device_environment;

// Translates the host address of an indirect function, or of a vtable's slot. Any other address is
// taken to be the device's already.
void *__llvm_omp_indirect_call_lookup(void *address) {
  const struct indirect_call *calls = __omp_rtl_device_environment.indirect_calls;
  uint64_t low = 0, high = __omp_rtl_device_environment.indirect_call_count;
  while (low < high) {
    uint64_t middle = low + (high - low) / 2;
    if (calls[middle].host == (uintptr_t)address)
      return (void *)calls[middle].device;
    if (calls[middle].host < (uintptr_t)address)
      low = middle + 1;
    else
      high = middle;
  }
  return address;
}
