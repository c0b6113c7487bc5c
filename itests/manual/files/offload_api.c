// The reader's program on liboffload's C API. It sends numbers to a device and back.
#include <gantry/offload.h>
#include <stdio.h>

static bool take_first(ol_device_handle_t device, void *first) {
  *(ol_device_handle_t *)first = device;
  return false;
}

int main(void) {
  ol_device_handle_t device;
  int sent[2] = {20, 22}, back[2] = {0};
  void *memory;
  if (olInit() || olIterateDevices(take_first, &device) ||
      olMemAlloc(device, OL_ALLOC_TYPE_DEVICE, sizeof sent, &memory) ||
      olMemcpy(NULL, memory, device, sent, device, sizeof sent) ||
      olMemcpy(NULL, back, device, memory, device, sizeof back) || back[0] + back[1] != 42)
    return 1;
  puts("The sum is right on a device");
  return olMemFree(memory) || olShutDown();
}
