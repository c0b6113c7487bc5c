// launch IMAGE GROUPS THREADS: runs the image's kernel `ask` through liboffload, first with an
// opcode that nobody serves and then, on the same device, with one that adds 1.
#include "check.h"
#include <gantry/offload.h>

enum { UNSERVED = 'x' << 24, INCREMENT = 'c' << 24 | 1 << 15 };

static char image[1 << 20];
static size_t image_bytes;

static void require(ol_result_t failure) {
  if (failure)
    fprintf(stderr, "%s\n", failure->Details), exit(1);
}

static bool find(ol_device_handle_t device, void *found) {
  bool valid;
  require(olIsValidBinary(device, image, image_bytes, &valid));
  *(ol_device_handle_t *)found = device;
  return !valid;
}

int main(int argc, char **argv) {
  if (argc != 4)
    return 2;
  image_bytes = fread(image, 1, sizeof image, fopen(argv[1], "rb"));
  unsigned groups = atoi(argv[2]), threads = atoi(argv[3]);
  ol_kernel_launch_size_args_t sizes = {1, {groups, 1, 1}, {threads, 1, 1}, 0};
  ol_device_handle_t device;
  ol_program_handle_t program;
  ol_symbol_handle_t kernel;
  ol_queue_handle_t queue;
  struct {
    unsigned opcode;
    long *values;
  } arguments = {UNSERVED, NULL};
  require(olInit());
  require(olIterateDevices(find, &device));
  require(olCreateProgram(device, image, image_bytes, &program));
  require(olGetSymbol(program, "ask", OL_SYMBOL_KIND_KERNEL, &kernel));
  require(olMemAlloc(device, OL_ALLOC_TYPE_HOST, sizeof(long) * groups * threads,
                     (void **)&arguments.values));
  require(olCreateQueue(device, &queue));

  ol_result_t refusal = olLaunchKernel(NULL, device, kernel, &arguments, sizeof arguments, &sizes);
  WANT(refusal && strstr(refusal->Details, "kernel ask: no handler serves opcode 0x78000000"), 1);

  for (unsigned index = 0; index < groups * threads; index++)
    arguments.values[index] = index;
  arguments.opcode = INCREMENT;
  for (int launch = 0; launch < 3; launch++)
    require(olLaunchKernel(queue, device, kernel, &arguments, sizeof arguments, &sizes));
  require(olSyncQueue(queue));
  long wrong = 0;
  for (unsigned index = 0; index < groups * threads; index++)
    wrong += arguments.values[index] != index + 3;
  require(olShutDown());
  return verdict_of(!wrong);
}
