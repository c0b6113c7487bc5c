// The device memory routines. What concerns only the host is done here, since it has to work with
// offloading disabled and no JVM.
#include "omptarget.h"
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

// The live allocations on the host, so that a bad free is refused there as it is on a device.
static void *host_blocks;
static pthread_mutex_t host_blocks_lock = PTHREAD_MUTEX_INITIALIZER;

static int by_address(const void *a, const void *b) { return (a > b) - (a < b); }

static void *pointer_or_null(int64_t result) {
  return result == RESULT_FAILED ? NULL : (void *)result;
}

static int refuse(const char *routine, const char *reason, const char *code) {
  print_error("%s: %s [OL_ERRC_%s]", routine, reason, code);
  return OFFLOAD_FAIL;
}

static void *allocate(size_t size, int device, enum memory_kind kind) {
  if (size == 0)
    return NULL;
  if (!is_host(device))
    return pointer_or_null(call_java(OP_ALLOCATE, device, kind, (int64_t)size, 0, 0));
  void *block = malloc(size);
  pthread_mutex_lock(&host_blocks_lock);
  bool recorded = block && tsearch(block, &host_blocks, by_address);
  pthread_mutex_unlock(&host_blocks_lock);
  if (recorded)
    return block;
  free(block);
  print_error("omp_target_alloc: cannot allocate %zu bytes on the host [OL_ERRC_OUT_OF_RESOURCES]",
              size);
  return NULL;
}

static void release(void *block, int device, bool any_device) {
  if (!block)
    return;
  if (!is_host(device)) {
    call_java(OP_FREE, device, WORD(block), any_device, 0, 0);
    return;
  }
  pthread_mutex_lock(&host_blocks_lock);
  bool known = tdelete(block, &host_blocks, by_address);
  pthread_mutex_unlock(&host_blocks_lock);
  if (known)
    free(block);
  else
    print_error(
        "omp_target_free: ignoring the free of %p on the host: it is not allocated there, or "
        "was freed before [OL_ERRC_INVALID_ARGUMENT]",
        block);
}

EXPORT void *omp_target_alloc(size_t size, int device) {
  caller = CALLER;
  return allocate(size, device, MEMORY_DEVICE);
}

EXPORT void omp_target_free(void *block, int device) {
  caller = CALLER;
  release(block, device, false);
}

#define ALLOCATOR(name, kind)                                                                      \
  EXPORT void *llvm_omp_target_alloc_##name(size_t size, int device) {                             \
    caller = CALLER;                                                                               \
    return allocate(size, device, kind);                                                           \
  }                                                                                                \
  EXPORT void llvm_omp_target_free_##name(void *block, int device) {                               \
    caller = CALLER;                                                                               \
    release(block, device, true);                                                                  \
  }

ALLOCATOR(device, MEMORY_DEVICE)
ALLOCATOR(host, MEMORY_PINNED)
ALLOCATOR(shared, MEMORY_SHARED)

int copy_bytes(void *to, const void *from, size_t size, size_t to_offset, size_t from_offset,
               int to_device, int from_device) {
  if (size == 0)
    return OFFLOAD_SUCCESS;
  if (!to || !from)
    return refuse("omp_target_memcpy", "a pointer is null", "INVALID_NULL_POINTER");
  struct copy_request request = {is_host(to_device) ? INITIAL_DEVICE : to_device,
                                 WORD(to),
                                 (int64_t)to_offset,
                                 is_host(from_device) ? INITIAL_DEVICE : from_device,
                                 WORD(from),
                                 (int64_t)from_offset,
                                 (int64_t)size};
  if (request.to_device != INITIAL_DEVICE || request.from_device != INITIAL_DEVICE)
    return (int)call_java(OP_COPY, to_device == INVALID_DEVICE ? to_device : from_device,
                          WORD(&request), 0, 0, 0);
  if (size > PTRDIFF_MAX)
    return refuse("omp_target_memcpy", "the size is impossible", "INVALID_SIZE");
  memmove((char *)to + to_offset, (const char *)from + from_offset, size);
  return OFFLOAD_SUCCESS;
}

void *fill_bytes(void *address, int value, size_t size, int device) {
  if (!address || size == 0)
    return address;
  if (is_host(device))
    return memset(address, value, size);
  return call_java(OP_FILL, device, WORD(address), value, (int64_t)size, 0) == RESULT_FAILED
             ? NULL
             : address;
}

EXPORT int omp_target_memcpy(void *to, const void *from, size_t size, size_t to_offset,
                             size_t from_offset, int to_device, int from_device) {
  caller = CALLER;
  return copy_bytes(to, from, size, to_offset, from_offset, to_device, from_device);
}

EXPORT void *omp_target_memset(void *address, int value, size_t size, int device) {
  caller = CALLER;
  return fill_bytes(address, value, size, device);
}

EXPORT void *omp_get_mapped_ptr(const void *address, int device) {
  if (!address || is_host(device))
    return (void *)address;
  return pointer_or_null(call_java(OP_MAPPED_ADDRESS, device, WORD(address), 0, 0, 0));
}

EXPORT int omp_target_is_present(const void *address, int device) {
  return omp_get_mapped_ptr(address, device) != NULL;
}

EXPORT int omp_target_is_accessible(const void *address, size_t size, int device) {
  return address && (is_host(device) ||
                     call_java(OP_IS_ACCESSIBLE, device, WORD(address), (int64_t)size, 0, 0) == 1);
}

EXPORT int omp_target_associate_ptr(const void *host, const void *storage, size_t size,
                                    size_t offset, int device) {
  if (!host || !storage || size == 0)
    return refuse("omp_target_associate_ptr", "a pointer is null, or the size is 0",
                  "INVALID_ARGUMENT");
  if (is_host(device))
    return refuse("omp_target_associate_ptr", "the host has no associations", "INVALID_DEVICE");
  caller = CALLER;
  return (int)call_java(OP_ASSOCIATE, device, WORD(host), WORD(storage), (int64_t)offset,
                        (int64_t)size);
}

EXPORT int omp_target_disassociate_ptr(const void *host, int device) {
  if (is_host(device))
    return refuse("omp_target_disassociate_ptr", "the host has no associations", "INVALID_DEVICE");
  caller = CALLER;
  return (int)call_java(OP_DISASSOCIATE, device, WORD(host), 0, 0, 0);
}

EXPORT void *llvm_omp_target_lock_mem(void *address, size_t size, int device) {
  if (size == 0)
    return NULL;
  return is_host(device)
             ? address
             : pointer_or_null(call_java(OP_PIN, device, WORD(address), (int64_t)size, 0, 0));
}

EXPORT void llvm_omp_target_unlock_mem(void *address, int device) {
  if (!is_host(device))
    call_java(OP_UNPIN, device, WORD(address), 0, 0, 0);
}
