// What the code of `gantry cc --check` finds in this library: the place where the checker hooks in,
// and the sizes of the program's objects, which are made before any checker runs.
#include "hooks.h"
#include "omptarget.h"
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

enum { SECTIONS = 509, PAGE_BYTES = 4096, MALLOC_FLAG_BITS = 7 };

struct allocation {
  uintptr_t begin;
  size_t size;
  // malloc's own record of the size. It shows when a library has freed the block unseen.
  uintptr_t header;
};

// The latest section that began at each address, with what the compiler knows of its object.
static struct section {
  uintptr_t begin;
  size_t bytes_left;
} sections[SECTIONS];

static void *allocations;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void) { pthread_mutex_lock(&lock); }

static void drop_lock(void) { pthread_mutex_unlock(&lock); }

static void keep_lock_usable_in_children(void) { pthread_atfork(take_lock, drop_lock, drop_lock); }

static void enter(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, keep_lock_usable_in_children);
  take_lock();
}

// Two that overlap are equal.
static int compare(const void *left, const void *right) {
  const struct allocation *a = left, *b = right;
  return a->begin + a->size <= b->begin ? -1 : b->begin + b->size <= a->begin;
}

static struct allocation *overlapping(uintptr_t begin, size_t size) {
  struct allocation **found = tfind(&(struct allocation){begin, size, 0}, &allocations, compare);
  return found ? *found : NULL;
}

static void drop(struct allocation *allocation) {
  tdelete(allocation, &allocations, compare);
  free(allocation);
}

static bool has_header(uintptr_t begin) { return begin % PAGE_BYTES >= sizeof(uintptr_t); }

static void note_allocation(uintptr_t begin, size_t size) {
  struct allocation *added = size ? malloc(sizeof *added) : NULL;
  if (!added)
    return;
  *added = (struct allocation){begin, size, has_header(begin) ? ((uintptr_t *)begin)[-1] : 0};
  enter();
  for (struct allocation *old; (old = overlapping(begin, size));)
    drop(old);
  if (!tsearch(added, &allocations, compare))
    free(added);
  drop_lock();
}

static size_t forget_allocation(uintptr_t begin) {
  enter();
  struct allocation *old = overlapping(begin, 1);
  size_t size = old && old->begin == begin ? old->size : 0;
  if (old)
    drop(old);
  drop_lock();
  return size;
}

static void note_section(uintptr_t begin, size_t bytes_left) {
  enter();
  sections[begin % SECTIONS] = (struct section){begin, bytes_left};
  drop_lock();
}

static bool is_still_allocated(struct allocation allocation) {
  uintptr_t header = 0;
  struct iovec to = {&header, sizeof header};
  struct iovec from = {(uintptr_t *)allocation.begin - 1, sizeof header};
  if (has_header(allocation.begin))
    process_vm_readv(gettid(), &to, 1, &from, 1, 0);
  return (header ^ allocation.header) <= MALLOC_FLAG_BITS;
}

static size_t bytes_left(uintptr_t address) {
  enter();
  struct section *section = &sections[address % SECTIONS];
  size_t known = section->begin == address ? section->bytes_left : SIZE_MAX;
  if (section->begin == address)
    section->begin = 0; // Unchecked code may map another object there next.
  struct allocation *found = overlapping(address, 1);
  struct allocation allocation = found ? *found : (struct allocation){0};
  drop_lock();
  return known == SIZE_MAX && found && is_still_allocated(allocation)
             ? allocation.begin + allocation.size - address
             : known;
}

EXPORT struct check_hooks CHECK_HOOKS;

// An initialiser would put the table of pages into the library's file.
__attribute__((constructor)) static void offer_sizes(void) {
  CHECK_HOOKS.note_allocation = note_allocation;
  CHECK_HOOKS.forget_allocation = forget_allocation;
  CHECK_HOOKS.note_section = note_section;
  CHECK_HOOKS.bytes_left = bytes_left;
}
