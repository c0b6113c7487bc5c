// malloc on the device runtime's heap. NVIDIA's driver has a malloc of its own, which cannot tell a
// block's size and has 8 MiB. There an image gets this one only for realloc, or for Fortran.
#include "libc.h"

enum { DEFAULT_ALLOCATOR = 1, OUT_OF_MEMORY = 12 };

void *omp_aligned_alloc(size_t alignment, size_t bytes, uintptr_t allocator);
void *omp_realloc(void *old, size_t bytes, uintptr_t allocator, uintptr_t old_allocator);
void omp_free(void *memory, uintptr_t allocator);

REPLACEABLE void *aligned_alloc(size_t alignment, size_t bytes) {
  return omp_aligned_alloc(alignment, bytes, DEFAULT_ALLOCATOR);
}

REPLACEABLE int posix_memalign(void **memory, size_t alignment, size_t bytes) {
  *memory = aligned_alloc(alignment, bytes);
  return *memory || !bytes ? 0 : OUT_OF_MEMORY;
}

REPLACEABLE void *malloc(size_t bytes) { return omp_aligned_alloc(1, bytes, DEFAULT_ALLOCATOR); }
REPLACEABLE void free(void *memory) { omp_free(memory, DEFAULT_ALLOCATOR); }

REPLACEABLE void *realloc(void *old, size_t bytes) {
  return omp_realloc(old, bytes, DEFAULT_ALLOCATOR, DEFAULT_ALLOCATOR);
}
