// The driver, its devices and contexts.
#include "double.h"
#include <pthread.h>

enum { TIMER_HERTZ = 12500000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct _ze_device_handle_t devices[MAX_DEVICES];

void lock_library(void) { pthread_mutex_lock(&lock); }
void unlock_library(void) { pthread_mutex_unlock(&lock); }

ze_result_t enter(const char *function) {
  lock_library();
  trace("%s", function);
  return planned_failure(function);
}

void leave(ze_result_t *refusal) {
  (void)refusal;
  unlock_library();
}

void *make_handle(ze_context_handle_t context, int type, size_t bytes) {
  struct handle *handle = zeroed(bytes);
  *handle = (struct handle){type, context ?: (ze_context_handle_t)handle, 0};
  handle->context->handle.users += context != NULL;
  return handle;
}

bool has_copy_engines(ze_device_handle_t device) { return device->number % 2 == 0; }

static uint32_t timer_bits(ze_device_handle_t device) { return device->number % 2 ? 23 : 36; }

uint64_t timer_of(ze_device_handle_t device) {
  return nanoseconds() / (1000000000 / TIMER_HERTZ) % (UINT64_C(1) << timer_bits(device));
}

// Sets the count that a caller gets, and returns how many elements it has room for.
static uint32_t offer(uint32_t *count, const void *elements, uint32_t available) {
  if (!*count || !elements) {
    *count = available;
    return 0;
  }
  return *count = *count < available ? *count : available;
}

static uint32_t device_count(void) {
  long count = setting("GPU_DOUBLE_DEVICES", 1);
  return count < MAX_DEVICES ? count : MAX_DEVICES;
}

ze_result_t zeInit(ze_init_flags_t flags) {
  ENTER;
  take_faults();
  return flags == ZE_INIT_FLAG_VPU_ONLY ? ZE_RESULT_ERROR_UNINITIALIZED : ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGet(uint32_t *count, ze_driver_handle_t *drivers) {
  ENTER;
  if (offer(count, drivers, 1))
    drivers[0] = (ze_driver_handle_t)&lock;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGet(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *found) {
  ENTER;
  REQUIRE(driver == (ze_driver_handle_t)&lock, INVALID_NULL_HANDLE);
  for (uint32_t index = offer(count, found, device_count()); index--;) {
    devices[index].number = index;
    found[index] = &devices[index];
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetProperties(ze_device_handle_t device, ze_device_properties_t *properties) {
  ENTER;
  REQUIRE_TYPE(properties, DEVICE_PROPERTIES_1_2);
  *properties = (ze_device_properties_t){.stype = properties->stype,
                                         .type = ZE_DEVICE_TYPE_GPU,
                                         .vendorId = 0x8086,
                                         .coreClockRate = 1600,
                                         .maxMemAllocSize = MAX_ALLOCATION_BYTES,
                                         .numThreadsPerEU = 8,
                                         .numEUsPerSubslice = 8,
                                         .numSubslicesPerSlice = 3,
                                         .numSlices = 2,
                                         .timerResolution = TIMER_HERTZ,
                                         .timestampValidBits = timer_bits(device),
                                         .uuid.id = {0x86, 0x80, [15] = device->number},
                                         .name = "Level Zero double"};
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetComputeProperties(ze_device_handle_t device,
                                         ze_device_compute_properties_t *properties) {
  ENTER;
  (void)device;
  REQUIRE_TYPE(properties, DEVICE_COMPUTE_PROPERTIES);
  *properties = (ze_device_compute_properties_t){.stype = properties->stype,
                                                 .maxTotalGroupSize = MAX_GROUP_THREADS,
                                                 .maxGroupCountX = UINT32_MAX,
                                                 .maxSharedLocalMemory = MAX_SHARED_BYTES,
                                                 .numSubGroupSizes = 2,
                                                 .subGroupSizes = {LANES / 2, LANES}};
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetMemoryProperties(ze_device_handle_t device, uint32_t *count,
                                        ze_device_memory_properties_t *memories) {
  ENTER;
  (void)device;
  if (offer(count, memories, 1)) {
    REQUIRE_TYPE(memories, DEVICE_MEMORY_PROPERTIES);
    memories->maxClockRate = 3200;
    memories->totalSize = setting("GPU_DOUBLE_MEMORY", 1L << 30);
  }
  return ZE_RESULT_SUCCESS;
}

// The engines that compute are not the first group, since nothing says that they are.
ze_result_t zeDeviceGetCommandQueueGroupProperties(ze_device_handle_t device, uint32_t *count,
                                                   ze_command_queue_group_properties_t *groups) {
  ENTER;
  for (uint32_t index = offer(count, groups, 2); index--;) {
    REQUIRE_TYPE(&groups[index], COMMAND_QUEUE_GROUP_PROPERTIES);
    groups[index].numQueues = ENGINES;
    groups[index].flags = index == COMPUTE_GROUP ? ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE |
                                                       ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY
                          : has_copy_engines(device) ? ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY
                                                     : ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_METRICS;
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetGlobalTimestamps(ze_device_handle_t device, uint64_t *host, uint64_t *own) {
  ENTER;
  *host = nanoseconds();
  *own = timer_of(device);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeContextCreate(ze_driver_handle_t driver, const ze_context_desc_t *description,
                            ze_context_handle_t *context) {
  ENTER;
  REQUIRE(driver == (ze_driver_handle_t)&lock, INVALID_NULL_HANDLE);
  REQUIRE_TYPE(description, CONTEXT_DESC);
  *context = make_handle(NULL, CONTEXT, sizeof **context);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeContextDestroy(ze_context_handle_t context) {
  ENTER;
  DESTROY(context, CONTEXT);
  return ZE_RESULT_SUCCESS;
}
