// Allocations, copies and fills.
#include "double.h"

enum { ALIGNMENT = 256, LARGE = 2 << 20 };

static CUresult allocate(void *result, enum range_kind kind, size_t bytes) {
  REQUIRE(bytes > 0, INVALID_VALUE);
  if (setting("CUDA_DOUBLE_ALLOCATION_WAITS", 0))
    await_running_work();
  size_t total = setting("GPU_DOUBLE_MEMORY", 4L << 30);
  if (kind == RANGE_DEVICE && bytes > total - current->allocated_bytes)
    return CUDA_ERROR_OUT_OF_MEMORY;
  char *address = memory_allocate(
      kind, bytes, kind == RANGE_DEVICE && bytes >= LARGE ? LARGE : ALIGNMENT, current);
  if (!address)
    return CUDA_ERROR_OUT_OF_MEMORY;
  current->allocated_bytes += kind == RANGE_DEVICE ? bytes : 0;
  current->live++;
  memcpy(result, &address, sizeof address);
  return CUDA_SUCCESS;
}

static CUresult release(const void *address, enum range_kind kind, enum range_kind other_kind) {
  struct range range;
  REQUIRE(memory_find(address, 1, &range) && range.begin == address, INVALID_VALUE);
  REQUIRE(range.kind == kind || range.kind == other_kind, INVALID_VALUE);
  CUcontext owner = range.owner;
  owner->allocated_bytes -= range.kind == RANGE_DEVICE ? range.bytes : 0;
  owner->live--;
  memory_remove(address);
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  ENTER;
  return allocate(address, RANGE_DEVICE, bytes);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned flags) {
  ENTER;
  REQUIRE(flags == CU_MEM_ATTACH_GLOBAL, INVALID_VALUE);
  return allocate(address, RANGE_MANAGED, bytes);
}

CUresult cuMemAllocHost(void **address, size_t bytes) {
  ENTER;
  return allocate(address, RANGE_PINNED, bytes);
}

CUresult cuMemHostAlloc(void **address, size_t bytes, unsigned flags) {
  ENTER;
  REQUIRE(flags & CU_MEMHOSTALLOC_PORTABLE, INVALID_VALUE);
  return allocate(address, RANGE_PINNED, bytes);
}

CUresult cuMemFree(CUdeviceptr address) {
  ENTER;
  await_running_work();
  return release((void *)address, RANGE_DEVICE, RANGE_MANAGED);
}

CUresult cuMemFreeHost(void *address) {
  ENTER;
  await_running_work();
  return release(address, RANGE_PINNED, RANGE_PINNED);
}

CUresult cuMemHostRegister(void *address, size_t bytes, unsigned flags) {
  ENTER;
  REQUIRE(address && bytes && (flags & CU_MEMHOSTREGISTER_DEVICEMAP), INVALID_VALUE);
  if (!memory_add((struct range){address, bytes, RANGE_REGISTERED, current}))
    return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
  current->live++;
  return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *address) {
  ENTER;
  return release(address, RANGE_REGISTERED, RANGE_REGISTERED);
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *device, void *host, unsigned flags) {
  ENTER;
  struct range range;
  REQUIRE(flags == 0 && memory_find(host, 1, &range) && range.kind != RANGE_DEVICE, INVALID_VALUE);
  *device = (CUdeviceptr)host;
  return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange(CUdeviceptr *base, size_t *bytes, CUdeviceptr address) {
  ENTER;
  struct range range;
  REQUIRE(memory_find((void *)address, 1, &range) &&
              (range.kind == RANGE_DEVICE || range.kind == RANGE_MANAGED),
          NOT_FOUND);
  if (base)
    *base = (CUdeviceptr)range.begin;
  if (bytes)
    *bytes = range.bytes;
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address) {
  ENTER;
  REQUIRE(count == 1 && attributes[0] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE, NOT_SUPPORTED);
  struct range range;
  bool known = memory_find((void *)address, 1, &range);
  *(unsigned *)values[0] = !known ? 0
                           : range.kind == RANGE_PINNED || range.kind == RANGE_REGISTERED
                               ? CU_MEMORYTYPE_HOST
                               : CU_MEMORYTYPE_DEVICE;
  return CUDA_SUCCESS;
}

static bool is_known(CUdeviceptr address, size_t bytes) {
  struct range range;
  return memory_find((void *)address, bytes, &range);
}

// A range that starts in locked memory has to end there too.
static bool is_host_range(const void *address, size_t bytes) {
  CUdeviceptr first = (CUdeviceptr)address, last = first + (bytes ? bytes - 1 : 0);
  return memory_view(address) == address &&
         (is_known(first, bytes) || !(is_known(first, 1) || is_known(last, 1)));
}

// Pageable memory is read before this returns.
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
  ENTER;
  REQUIRE(is_known(to, bytes) && is_host_range(from, bytes), INVALID_VALUE);
  REQUIRE_OWN(stream, STREAM);
  bool pageable = !is_known((CUdeviceptr)from, 1);
  REQUIRE(!pageable || !stream->capture, STREAM_CAPTURE_UNSUPPORTED);
  trace("copy %zu %s bytes to the device", bytes, pageable ? "pageable" : "pinned");
  return submit(stream, (struct work){COPY, (void *)to,
                                      pageable ? memcpy(zeroed(bytes), from, bytes) : NULL, from,
                                      .bytes = bytes});
}

// Pageable memory is written before this returns.
CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
  ENTER;
  REQUIRE(is_known(from, bytes) && is_host_range(to, bytes), INVALID_VALUE);
  bool pageable = !is_known((CUdeviceptr)to, 1);
  trace("copy %zu %s bytes to the host", bytes, pageable ? "pageable" : "pinned");
  return submit(stream, (struct work){COPY, to, .from = (void *)from, .bytes = bytes})
             ?: pageable ? finish(stream)
                         : CUDA_SUCCESS;
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  ENTER;
  REQUIRE(is_known(to, bytes) && is_known(from, bytes), INVALID_VALUE);
  return submit(stream, (struct work){COPY, (void *)to, .from = (void *)from, .bytes = bytes});
}

// These two do not wait for streams that were made non-blocking, which all are.
CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes) {
  ENTER;
  REQUIRE(is_known(to, bytes) && is_host_range(from, bytes), INVALID_VALUE);
  memcpy(memory_view((void *)to), from, bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes) {
  ENTER;
  REQUIRE(is_known(from, bytes) && is_host_range(to, bytes), INVALID_VALUE);
  memcpy(to, memory_view((void *)from), bytes);
  return CUDA_SUCCESS;
}

static CUresult fill(CUdeviceptr to, uint32_t pattern, uint32_t pattern_bytes, size_t count,
                     CUstream stream) {
  REQUIRE(is_known(to, count * pattern_bytes) && to % pattern_bytes == 0, INVALID_VALUE);
  return submit(stream, (struct work){FILL, (void *)to, .bytes = count * pattern_bytes,
                                      .pattern = pattern, .pattern_bytes = pattern_bytes});
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
  ENTER;
  return fill(to, value, sizeof value, count, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  ENTER;
  return fill(to, value, sizeof value, count, stream);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                           CUcontext from_context, size_t bytes, CUstream stream) {
  REQUIRE(to_context->retained && from_context->retained, INVALID_CONTEXT);
  return cuMemcpyDtoDAsync(to, from, bytes, stream);
}
