// Runs saxpy through liboffload's C API, on the first device that takes the image in argv[1].
#include <gantry/offload.h>
#include <stdio.h>
#include <stdlib.h>

#define OK(call)                                                                                   \
  for (ol_result_t failure = call; failure; exit(1))                                               \
  fprintf(stderr, "%s\n", failure->Details)

static char image[1 << 16];
static size_t image_bytes;

static bool find(ol_device_handle_t device, void *found) {
  bool valid;
  OK(olIsValidBinary(device, image, image_bytes, &valid));
  if (valid)
    *(ol_device_handle_t *)found = device;
  return !valid;
}

int main(int argc, char **argv) {
  image_bytes = fread(image, 1, sizeof image, fopen(argv[argc - 1], "rb"));
  ol_device_handle_t device = NULL;
  ol_program_handle_t program;
  ol_symbol_handle_t kernel;
  ol_queue_handle_t queue;
  OK(olInit());
  OK(olIterateDevices(find, &device));
  OK(olCreateProgram(device, image, image_bytes, &program));
  OK(olGetSymbol(program, "saxpy", OL_SYMBOL_KIND_KERNEL, &kernel));
  OK(olCreateQueue(device, &queue));

  struct {
    int count;
    float factor, *x, *y;
  } arguments = {.count = 2, .factor = 3};
  OK(olMemAlloc(device, OL_ALLOC_TYPE_DEVICE, 2 * sizeof(float), (void **)&arguments.x));
  OK(olMemAlloc(device, OL_ALLOC_TYPE_MANAGED, 2 * sizeof(float), (void **)&arguments.y));
  arguments.y[0] = 10;
  arguments.y[1] = 20;
  OK(olMemFill(queue, arguments.x, sizeof(float), &(float){2}, 2 * sizeof(float)));
  ol_kernel_launch_size_args_t sizes = {1, {1, 1, 1}, {32, 1, 1}, 0};
  OK(olLaunchKernel(queue, device, kernel, &arguments, sizeof arguments, &sizes));
  OK(olSyncQueue(queue));
  printf("%g %g\n", arguments.y[0], arguments.y[1]);
  OK(olShutDown());
}
