// OpenMP's allocators. All take from the heap in global memory; of the traits, alignment counts.
#include "runtime.h"

// A handle that omp_init_allocator made is this plus the logarithm of its alignment.
enum { DEFAULT_ALLOCATOR = 1, FIRST_MADE = 32, MAX_ALIGNMENT_BITS = 31, ALIGNMENT_TRAIT = 2 };

struct trait {
  int32_t key;
  uintptr_t value;
};

// This stands just before the program's bytes.
struct header {
  uint32_t offset, padding;
  uint64_t bytes;
};

static void *allocate(uint64_t alignment, uint64_t bytes) {
  KEEP_KERNEL_GENERIC();
  uint64_t padding = alignment > sizeof(struct header) ? alignment : sizeof(struct header);
  char *block = bytes == 0 || bytes > INT64_MAX || padding > INT32_MAX
                    ? NULL
                    : heap_try_allocate_global(bytes + padding);
  if (!block)
    return NULL;
  uint32_t offset = padding - (uintptr_t)block % padding;
  ((struct header *)(block + offset))[-1] = (struct header){offset, padding, bytes};
  return block + offset;
}

static void release(void *memory) {
  if (memory) {
    struct header header = ((struct header *)memory)[-1];
    heap_release((char *)memory - header.offset, header.bytes + header.padding);
  }
}

uintptr_t omp_init_allocator(uintptr_t space UNUSED, int count, const struct trait *traits) {
  uintptr_t bits = 0;
  for (int index = 0; index < count; index++)
    if (traits[index].key == ALIGNMENT_TRAIT)
      bits = __builtin_ctzll(traits[index].value ?: 1);
  return bits <= MAX_ALIGNMENT_BITS ? FIRST_MADE + bits : 0;
}

void omp_destroy_allocator(uintptr_t allocator UNUSED) {}

uintptr_t omp_get_default_allocator(void) { return get_controls().allocator ?: DEFAULT_ALLOCATOR; }

void omp_set_default_allocator(uintptr_t allocator) {
  union controls controls = get_controls();
  controls.allocator = allocator <= FIRST_MADE + MAX_ALIGNMENT_BITS ? allocator : 0;
  set_controls(controls);
}

void *omp_aligned_alloc(size_t alignment, size_t bytes, uintptr_t allocator) {
  uintptr_t bits = (allocator ?: omp_get_default_allocator()) - FIRST_MADE;
  size_t least = bits <= MAX_ALIGNMENT_BITS ? (size_t)1 << bits : 1;
  return allocate(alignment > least ? alignment : least, bytes);
}

void *omp_aligned_calloc(size_t alignment, size_t count, size_t each, uintptr_t allocator) {
  size_t bytes;
  void *memory = __builtin_mul_overflow(count, each, &bytes)
                     ? NULL
                     : omp_aligned_alloc(alignment, bytes, allocator);
  return memory ? __builtin_memset(memory, 0, bytes) : NULL;
}

void *omp_alloc(size_t bytes, uintptr_t allocator) {
  return omp_aligned_alloc(1, bytes, allocator);
}

void *omp_calloc(size_t count, size_t each, uintptr_t allocator) {
  return omp_aligned_calloc(1, count, each, allocator);
}

void omp_free(void *memory, uintptr_t allocator UNUSED) { release(memory); }

void *omp_realloc(void *old, size_t bytes, uintptr_t allocator, uintptr_t old_allocator UNUSED) {
  struct header header = old ? ((struct header *)old)[-1] : (struct header){0, 1, 0};
  void *memory = omp_aligned_alloc(allocator ? 1 : header.padding, bytes, allocator);
  if (memory)
    __builtin_memcpy(memory, old, smaller(bytes, header.bytes));
  if (memory || !bytes)
    release(old);
  return memory;
}

// These serve the allocate clause and directive, whose code does not expect null.
void *__kmpc_aligned_alloc(int32_t caller UNUSED, size_t alignment, size_t bytes,
                           uintptr_t allocator) {
  void *memory = omp_aligned_alloc(alignment, bytes ?: 1, allocator);
  if (!memory)
    fail(FAILURE_HEAP_EXHAUSTED, bytes);
  return memory;
}

void *__kmpc_alloc(int32_t caller, size_t bytes, uintptr_t allocator) {
  return __kmpc_aligned_alloc(caller, 1, bytes, allocator);
}

void __kmpc_free(int32_t caller UNUSED, void *memory, uintptr_t allocator UNUSED) {
  release(memory);
}

uintptr_t __kmpc_init_allocator(int32_t caller UNUSED, uintptr_t space, int count,
                                const struct trait *traits) {
  return omp_init_allocator(space, count, traits);
}

void __kmpc_destroy_allocator(int32_t caller UNUSED, uintptr_t allocator UNUSED) {}
