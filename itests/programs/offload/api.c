// liboffload's C API against Debian's header, on every device that it lists, beside OpenMP.
// FLAGS: -lLLVMOffload
// LIB: -DAS_LIBRARY -fno-openmp
// HOST-DEVICE: it makes its own images.
// LOCAL: it reads the device's memory directly.
#ifdef AS_LIBRARY
#include <gantry/kernel.h>

int launches;

GANTRY_KERNEL void scale(float factor, float *values) {
  values[gantry_index(0)] *= factor;
  __atomic_fetch_add(&launches, gantry_index(0) == 0, __ATOMIC_RELAXED);
}
#else
#include "abi.h"
#include <gantry/offload.h>

#define CODE(call)                                                                                 \
  ({                                                                                               \
    ol_result_t result = call;                                                                     \
    result ? result->Code : OL_ERRC_SUCCESS;                                                       \
  })
#define OK(call) WANT(CODE(call), OL_ERRC_SUCCESS)

static ol_device_handle_t devices[8];
static int device_count;
static char *image;
static size_t image_size;

static bool collect(ol_device_handle_t device, void *limit) {
  devices[device_count++] = device;
  return device_count < (long)limit;
}

static void nap(void *flag) {
  usleep(30000);
  *(volatile int *)flag = 1;
}

static void properties(ol_device_handle_t device) {
  char value[256];
  size_t size;
  for (ol_device_info_t property = 0; property < OL_DEVICE_INFO_LAST; property++) {
    OK(olGetDeviceInfoSize(device, property, &size));
    OK(olGetDeviceInfo(device, property, size, value));
    WANT(CODE(olGetDeviceInfo(device, property, size - 1, value)), OL_ERRC_INVALID_SIZE);
  }
  WANT(CODE(olGetDeviceInfoSize(device, OL_DEVICE_INFO_LAST, &size)), OL_ERRC_INVALID_ENUMERATION);
  OK(olGetDeviceInfo(device, OL_DEVICE_INFO_UID, sizeof value, value));
  WANT(devices[omp_get_device_from_uid(value)], device);
  ol_platform_handle_t platform;
  ol_platform_backend_t backend;
  OK(olGetDeviceInfo(device, OL_DEVICE_INFO_PLATFORM, sizeof platform, &platform));
  OK(olGetPlatformInfo(platform, OL_PLATFORM_INFO_BACKEND, sizeof backend, &backend));
  OK(olGetPlatformInfoSize(platform, OL_PLATFORM_INFO_NAME, &size));
  WANT(backend * 10 + size, OL_PLATFORM_BACKEND_HOST * 10 + sizeof "host");
}

static void kernels(ol_device_handle_t device, ol_device_handle_t other) {
  ol_queue_handle_t queue;
  ol_program_handle_t program;
  ol_symbol_handle_t kernel, global;
  bool valid;
  OK(olIsValidBinary(device, image, image_size / 2, &valid));
  WANT(valid, false);
  WANT(CODE(olCreateProgram(device, image, image_size / 2, &program)), OL_ERRC_INVALID_BINARY);
  OK(olCreateProgram(device, image, image_size, &program));
  OK(olGetSymbol(program, "scale", OL_SYMBOL_KIND_KERNEL, &kernel));
  OK(olGetSymbol(program, "launches", OL_SYMBOL_KIND_GLOBAL_VARIABLE, &global));
  WANT(CODE(olGetSymbol(program, "missing", OL_SYMBOL_KIND_KERNEL, &kernel)), OL_ERRC_NOT_FOUND);
  OK(olCreateQueueWithCodeLoc(device, &queue,
                              &(ol_code_location_t){"kernels", __FILE__, __LINE__, 0}));

  float pattern[2] = {1, 2}, seen[96];
  struct {
    float factor;
    void *values;
  } arguments = {3, NULL};
  ol_kernel_launch_size_args_t sizes = {1, {3, 0, 0}, {32, 0, 0}, 0};
  OK(olMemAlloc(device, OL_ALLOC_TYPE_DEVICE, sizeof seen, &arguments.values));
  OK(olMemFill(queue, arguments.values, sizeof pattern, pattern, sizeof seen));
  OK(olLaunchKernel(queue, device, kernel, &arguments, sizeof arguments, &sizes));
  OK(olSyncQueue(queue));
  OK(olLaunchKernel(NULL, device, kernel, &arguments, sizeof arguments, &sizes));
  OK(olMemcpy(queue, seen, other, arguments.values, device, sizeof seen));
  OK(olSyncQueue(queue));
  WANT(seen[0] * 100 + seen[95], 918);

  int *launches;
  size_t size;
  OK(olGetSymbolInfo(global, OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS, sizeof launches, &launches));
  WANT(*launches, 2);
  OK(olCalculateOptimalOccupancy(device, kernel, 0, &size));
  WANT(size, 1024);
  OK(olGetMemInfo((char *)arguments.values + 5, OL_MEM_INFO_SIZE, sizeof size, &size));
  WANT(size, sizeof seen);
  WANT(CODE(olGetSymbolInfoSize(kernel, OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE, &size)),
       OL_ERRC_SYMBOL_KIND);
  WANT(CODE(olLaunchKernel(queue, device, global, NULL, 0, &sizes)), OL_ERRC_SYMBOL_KIND);
  WANT(CODE(olLaunchKernel(queue, other, kernel, &arguments, sizeof arguments, &sizes)),
       OL_ERRC_INVALID_DEVICE);
  WANT(CODE(olLaunchKernel(queue, device, kernel, &arguments, 4, &sizes)),
       OL_ERRC_INVALID_ARGUMENT);
  WANT(CODE(olMemcpy(queue, arguments.values, device, seen, other, sizeof seen + 1)),
       OL_ERRC_INVALID_SIZE);
  WANT(CODE(olMemFill(queue, arguments.values, 5, seen, sizeof seen)), OL_ERRC_INVALID_SIZE);
  OK(olMemFree(arguments.values));
  WANT(CODE(olMemFree(arguments.values)), OL_ERRC_NOT_FOUND);
  OK(olDestroyProgram(program));
  OK(olDestroyQueue(queue));
  WANT(CODE(olSyncQueue(queue)), OL_ERRC_INVALID_QUEUE);
}

static void events(ol_device_handle_t device, ol_device_handle_t other) {
  ol_queue_handle_t queue, waiting, owner;
  ol_event_handle_t start, end;
  int flag = 0, copy = 0;
  float milliseconds;
  bool done;
  void *pinned;
  OK(olCreateQueue(device, &queue));
  OK(olCreateQueue(other, &waiting));
  OK(olMemRegister(device, &copy, sizeof copy, 0, &pinned));
  OK(olCreateEvent(queue, &start));
  OK(olLaunchHostFunction(queue, nap, &flag));
  OK(olCreateEvent(queue, &end));
  OK(olWaitEvents(waiting, &end, 1));
  OK(olMemcpy(waiting, pinned, other, &flag, other, sizeof flag));
  OK(olSyncQueue(waiting));
  WANT(copy, 1);
  OK(olSyncEvent(end));
  OK(olGetEventElapsedTime(start, end, &milliseconds));
  WANT(milliseconds >= 30, 1);
  OK(olGetEventInfo(end, OL_EVENT_INFO_QUEUE, sizeof owner, &owner));
  WANT(owner, queue);
  OK(olQueryQueue(waiting, &done));
  WANT(done, true);
  OK(olGetQueueInfo(waiting, OL_QUEUE_INFO_DEVICE, sizeof device, &pinned));
  WANT(pinned, other);
  OK(olMemUnregister(device, &copy));
  OK(olDestroyEvent(end));
  WANT(CODE(olSyncEvent(end)), OL_ERRC_INVALID_EVENT);
}

int main(int argc, char **argv) {
  image = read_library(argv[argc - 1], &image_size);
  WANT(CODE(olIterateDevices(collect, (void *)8)), OL_ERRC_UNINITIALIZED);
  OK(olInit());
  OK(olIterateDevices(collect, (void *)8));
  WANT(device_count, omp_get_num_devices());
  for (int device = 0; device < device_count; device++) {
    properties(devices[device]);
    kernels(devices[device], devices[(device + 1) % device_count]);
  }
  events(devices[0], devices[1]);
  WANT(CODE(olCreateQueue(NULL, NULL)) != OL_ERRC_SUCCESS, 1);
  WANT(CODE(olSyncQueue(NULL)), OL_ERRC_INVALID_NULL_HANDLE);
  WANT(CODE(olCreateQueue(devices[0], NULL)), OL_ERRC_INVALID_NULL_POINTER);
  OK(olShutDown());
  WANT(CODE(olSyncQueue(NULL)), OL_ERRC_UNINITIALIZED);
  return verdict_of(offload(1));
}
#endif
