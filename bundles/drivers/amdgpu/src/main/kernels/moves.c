// Copies and fills as kernels, which take their turn on a stream's own queue. MoveKernels.java
// launches them.
#include <stdint.h>

enum { GROUP_THREADS = 256 };

#define KERNEL __attribute__((device_kernel, amdgpu_flat_work_group_size(1, GROUP_THREADS))) void

typedef uint8_t block __attribute__((vector_size(16), may_alias));

static uint64_t own_index(void) {
  return (uint64_t)__builtin_amdgcn_workgroup_id_x() * GROUP_THREADS +
         __builtin_amdgcn_workitem_id_x();
}

// How many bytes come before the first whole block.
static uint64_t head_of(const uint8_t *address, uint64_t bytes) {
  uint64_t head = -(uintptr_t)address % sizeof(block);
  return head < bytes ? head : bytes;
}

// The threads take all whole blocks in turn, and then the bytes on both sides of those.
#define FOR_OWN_PARTS(head, move_block, move_byte)                                                 \
  uint64_t blocks = (bytes - head) / sizeof(block), tail = head + blocks * sizeof(block);          \
  for (uint64_t at = head + own_index() * sizeof(block); at < tail; at += threads * sizeof(block)) \
    move_block;                                                                                    \
  for (uint64_t at = own_index(); at < head; at += threads)                                        \
    move_byte;                                                                                     \
  for (uint64_t at = tail + own_index(); at < bytes; at += threads)                                \
  move_byte

KERNEL gantry_copy(uint8_t *to, const uint8_t *from, uint64_t bytes, uint64_t threads) {
  uint64_t head = ((uintptr_t)to - (uintptr_t)from) % sizeof(block) ? bytes : head_of(to, bytes);
  FOR_OWN_PARTS(head, *(block *)(to + at) = *(const block *)(from + at), to[at] = from[at]);
}

KERNEL gantry_fill(uint8_t *to, uint64_t value, uint64_t bytes, uint64_t threads) {
  uint64_t head = head_of(to, bytes);
  FOR_OWN_PARTS(head, *(block *)(to + at) = (block){0} + (uint8_t)value, to[at] = value);
}
