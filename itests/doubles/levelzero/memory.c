// Allocations, which are aligned as asked and no better.
#include "double.h"

enum { MIN_ALIGNMENT = 8, MAX_ALIGNMENT = 64 << 10 };

struct owner {
  ze_context_handle_t context;
  ze_device_handle_t device;
};

static bool lifts_limit(const ze_relaxed_allocation_limits_exp_desc_t *extension) {
  return extension && extension->stype == ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC &&
         extension->flags == ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE;
}

static ze_result_t allocate(struct owner owner, enum range_kind kind, const void *extension,
                            size_t bytes, size_t alignment, void **address) {
  REQUIRE_LIVE(owner.context, CONTEXT);
  REQUIRE(alignment <= MAX_ALIGNMENT, UNSUPPORTED_ALIGNMENT);
  REQUIRE(bytes <= MAX_ALLOCATION_BYTES || lifts_limit(extension), UNSUPPORTED_SIZE);
  size_t total = setting("GPU_DOUBLE_MEMORY", 1L << 30);
  if (bytes > total)
    return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
  if (owner.device && owner.device->allocated_bytes + bytes > total)
    return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  *address = memory_allocate(kind, bytes, alignment < MIN_ALIGNMENT ? MIN_ALIGNMENT : alignment,
                             memcpy(zeroed(sizeof owner), &owner, sizeof owner));
  if (!*address)
    return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  if (kind == RANGE_MANAGED)
    move_to_device(*address);
  owner.context->handle.users++;
  if (owner.device)
    owner.device->allocated_bytes += bytes;
  return ZE_RESULT_SUCCESS;
}

static bool find(ze_context_handle_t context, const void *address, struct range *range) {
  return memory_find(address, 1, range) && range->kind != RANGE_IMAGE &&
         ((struct owner *)range->owner)->context == context;
}

ze_result_t zeMemAllocDevice(ze_context_handle_t context,
                             const ze_device_mem_alloc_desc_t *description, size_t bytes,
                             size_t alignment, ze_device_handle_t device, void **address) {
  ENTER;
  REQUIRE_TYPE(description, DEVICE_MEM_ALLOC_DESC);
  return allocate((struct owner){context, device}, RANGE_DEVICE, description->pNext, bytes,
                  alignment, address);
}

ze_result_t zeMemAllocHost(ze_context_handle_t context, const ze_host_mem_alloc_desc_t *description,
                           size_t bytes, size_t alignment, void **address) {
  ENTER;
  REQUIRE_TYPE(description, HOST_MEM_ALLOC_DESC);
  return allocate((struct owner){context, NULL}, RANGE_PINNED, description->pNext, bytes, alignment,
                  address);
}

ze_result_t zeMemAllocShared(ze_context_handle_t context,
                             const ze_device_mem_alloc_desc_t *on_device,
                             const ze_host_mem_alloc_desc_t *on_host, size_t bytes,
                             size_t alignment, ze_device_handle_t device, void **address) {
  ENTER;
  REQUIRE_TYPE(on_device, DEVICE_MEM_ALLOC_DESC);
  REQUIRE_TYPE(on_host, HOST_MEM_ALLOC_DESC);
  return allocate((struct owner){context, device}, RANGE_MANAGED, on_device->pNext, bytes,
                  alignment, address);
}

ze_result_t zeMemFree(ze_context_handle_t context, void *address) {
  ENTER;
  REQUIRE_LIVE(context, CONTEXT);
  struct range range;
  REQUIRE(find(context, address, &range) && range.begin == address, INVALID_ARGUMENT);
  struct owner *owner = range.owner;
  if (owner->device)
    owner->device->allocated_bytes -= range.bytes;
  context->handle.users--;
  memory_remove(address);
  free(owner);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemGetAddressRange(ze_context_handle_t context, const void *address, void **begin,
                                 size_t *bytes) {
  ENTER;
  REQUIRE_LIVE(context, CONTEXT);
  struct range range;
  REQUIRE(find(context, address, &range), INVALID_ARGUMENT);
  if (begin)
    *begin = range.begin;
  if (bytes)
    *bytes = range.bytes;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemGetAllocProperties(ze_context_handle_t context, const void *address,
                                    ze_memory_allocation_properties_t *properties,
                                    ze_device_handle_t *device) {
  ENTER;
  REQUIRE_LIVE(context, CONTEXT);
  REQUIRE_TYPE(properties, MEMORY_ALLOCATION_PROPERTIES);
  REQUIRE(!properties->pNext && !device, UNSUPPORTED_FEATURE);
  struct range range;
  properties->type = !find(context, address, &range) ? ZE_MEMORY_TYPE_UNKNOWN
                     : range.kind == RANGE_DEVICE    ? ZE_MEMORY_TYPE_DEVICE
                     : range.kind == RANGE_PINNED    ? ZE_MEMORY_TYPE_HOST
                                                     : ZE_MEMORY_TYPE_SHARED;
  return ZE_RESULT_SUCCESS;
}
