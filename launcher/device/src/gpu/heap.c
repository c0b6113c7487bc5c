// Memory that other threads can reach, as a thread's stack is not: first a small arena that the
// team shares, then a heap in global memory. Both are bitmaps of units, claimed without a lock, so
// lanes that run in step cannot block each other and freed neighbours merge by themselves.
#include "runtime.h"

enum {
  WORD_UNITS = 64,
  ARENA_UNIT = 32,
  ARENA_BYTES = WORD_UNITS * ARENA_UNIT,
  HEAP_UNIT = 64,
  WORD_BYTES = WORD_UNITS * HEAP_UNIT,
  NO_ROOM = -1,
  // Other teams may be about to free theirs.
  ATTEMPTS = 16,
};

static _Alignas(ARENA_UNIT) char SHARED arena[ARENA_BYTES];
static uint64_t SHARED arena_taken;

// For a host that gives no heap. Gantry's gives one to each image in which this has survived.
_Alignas(WORD_BYTES) char __gantry_builtin_heap[2 << 20];

// The bitmap comes first, and takes as much as one for all of the bytes would.
struct heap {
  uint64_t *taken;
  char *units;
  uint64_t words;
};

INLINE struct heap heap_at(char *start, uint64_t bytes) {
  uint64_t words = bytes / WORD_BYTES,
           bitmap_words = divide_up(words * sizeof(uint64_t), WORD_BYTES);
  return (struct heap){(uint64_t *)start, start + bitmap_words * WORD_BYTES, words - bitmap_words};
}

INLINE struct heap find_heap(void) {
  struct host_link link = __gantry_host_link;
  return link.heap ? heap_at(link.heap, link.heap_bytes)
                   : heap_at(__gantry_builtin_heap, sizeof __gantry_builtin_heap);
}

// Claims a run of units within one word, and returns the first.
INLINE int claim_units(uint64_t *word, uint32_t units) {
  uint64_t taken = ATOMIC(load_n, word);
  for (;;) {
    uint64_t starts = ~taken;
    for (uint32_t length = 1; length < units; length += smaller(length, units - length))
      starts &= starts >> smaller(length, units - length);
    if (!starts)
      return NO_ROOM;
    int first = __builtin_ctzll(starts);
    if (COMPARE_AND_SWAP(word, &taken, taken | low_bits(units) << first))
      return first;
  }
}

INLINE void release_words(uint64_t *first, uint64_t words) {
  for (uint64_t index = 0; index < words; index++)
    ATOMIC(store_n, &first[index], 0);
}

INLINE bool claim_words(uint64_t *first, uint64_t words) {
  for (uint64_t index = 0; index < words; index++)
    if (claim_units(&first[index], WORD_UNITS) == NO_ROOM) {
      release_words(first, index);
      return false;
    }
  return true;
}

// Threads start their search at different places: for small blocks in the lower half, so that they
// do not break up the room for large ones.
INLINE void *search(struct heap heap, uint64_t bytes) {
  uint64_t words = divide_up(bytes, WORD_BYTES), places = heap.words / words;
  if (!places)
    return NULL;
  uint32_t scatter = (team_number() * MAX_THREADS + hardware_thread()) * 2654435761u;
  uint64_t place = (words > 1 ? places / 2 : 0) + (scatter * (places - places / 2) >> 32);
  for (uint64_t left = places; left > 0; left--, place = place + 1 < places ? place + 1 : 0) {
    uint64_t *word = &heap.taken[place * words];
    int unit = words == 1                 ? claim_units(word, divide_up(bytes, HEAP_UNIT))
               : claim_words(word, words) ? 0
                                          : NO_ROOM;
    if (unit != NO_ROOM)
      return heap.units + place * words * WORD_BYTES + unit * HEAP_UNIT;
  }
  return NULL;
}

INLINE bool is_in_arena(const void *address) {
  return (uintptr_t)address - (uintptr_t)(char *)arena < ARENA_BYTES;
}

ALWAYS_INLINE void heap_start(void) { arena_taken = 0; }

bool heap_holds(const void *address) {
  struct heap heap = find_heap();
  return is_in_arena(address) ||
         (uintptr_t)address - (uintptr_t)heap.units < heap.words * WORD_BYTES;
}

NO_INLINE void *heap_try_allocate_global(uint64_t bytes) {
  void *block = NULL;
  for (int attempt = 0; attempt < ATTEMPTS && !(block = search(find_heap(), bytes ?: 1)); attempt++)
    __gpu_thread_suspend();
  device_fence();
  return block;
}

NO_INLINE void *heap_allocate(uint64_t bytes) {
  int unit = bytes > ARENA_BYTES
                 ? NO_ROOM
                 : claim_units((uint64_t *)&arena_taken, divide_up(bytes ?: 1, ARENA_UNIT));
  if (unit != NO_ROOM) {
    group_fence();
    return (char *)arena + unit * ARENA_UNIT;
  }
  void *block = heap_try_allocate_global(bytes);
  if (!block)
    fail(FAILURE_HEAP_EXHAUSTED, bytes);
  return block;
}

NO_INLINE void heap_release(void *block, uint64_t bytes) {
  bytes = bytes ?: 1;
  if (is_in_arena(block)) {
    uint64_t first = ((char *)block - (char *)arena) / ARENA_UNIT;
    group_fence();
    ATOMIC(fetch_and, &arena_taken, ~(low_bits(divide_up(bytes, ARENA_UNIT)) << first));
    return;
  }
  struct heap heap = find_heap();
  uint64_t first = ((char *)block - heap.units) / HEAP_UNIT,
           *word = &heap.taken[first / WORD_UNITS];
  device_fence();
  if (bytes > WORD_BYTES)
    release_words(word, divide_up(bytes, WORD_BYTES));
  else
    ATOMIC(fetch_and, word, ~(low_bits(divide_up(bytes, HEAP_UNIT)) << first % WORD_UNITS));
}

// The optimiser knows these two by name, and moves what it can to the stack or to shared memory.
NO_INLINE void *__kmpc_alloc_shared(uint64_t bytes) {
  if (!region_threads)
    has_team_variables = true;
  return heap_allocate(bytes);
}

NO_INLINE void __kmpc_free_shared(void *block, uint64_t bytes) { heap_release(block, bytes); }
