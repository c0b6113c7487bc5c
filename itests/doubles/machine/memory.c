// The memory that a device knows. Its own is mapped twice: where kernels use it, which is shut
// while none runs, and where copies do.
#include "inside.h"
#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SPACE_BYTES (UINT64_C(256) << 30)
enum { PAGE = 4096, MAX_POISONED_BYTES = 4 << 20, POISON = 0xA5 };

struct space {
  char *start;
  size_t used;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *ranges;
static struct space device, host;
static char *device_view;
static bool device_is_open;

// What the host may touch of the device's memory, by rising address.
static struct window {
  char *begin, *end;
  struct window *next;
} *windows;

static char *map(int protection, int flags, int file) {
  char *start = mmap(NULL, SPACE_BYTES, protection, flags | MAP_NORESERVE, file, 0);
  if (start == MAP_FAILED)
    abort();
  return start;
}

static void reserve(void) {
  int file = memfd_create("device-memory", MFD_CLOEXEC);
  if (ftruncate(file, SPACE_BYTES) != 0)
    abort();
  device.start = map(PROT_NONE, MAP_SHARED, file);
  device_view = map(PROT_READ | PROT_WRITE, MAP_SHARED, file);
  host.start = map(PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  close(file);
}

static int compare(const void *left, const void *right) {
  const struct range *a = left, *b = right;
  return a->begin + a->bytes <= b->begin ? -1 : b->begin + b->bytes <= a->begin;
}

bool memory_add(struct range range) {
  struct range *copy = zeroed(sizeof range);
  *copy = range;
  pthread_mutex_lock(&lock);
  bool added = *(struct range **)tsearch(copy, &ranges, compare) == copy;
  pthread_mutex_unlock(&lock);
  if (!added)
    free(copy);
  return added;
}

static void protect_device(void) {
  char *begin = device.start;
  for (struct window *window = windows; window && !device_is_open; window = window->next) {
    mprotect(begin, window->begin - begin, PROT_NONE);
    begin = window->end;
  }
  if (device.start)
    mprotect(begin, device.start + device.used - begin,
             device_is_open ? PROT_READ | PROT_WRITE : PROT_NONE);
}

static struct window **window_at(const char *begin) {
  struct window **place = &windows;
  while (*place && (*place)->begin < begin)
    place = &(*place)->next;
  return place;
}

void memory_expose(const struct range *range) {
  struct window *window = zeroed(sizeof *window);
  pthread_mutex_lock(&lock);
  struct window **place = window_at(range->begin);
  *window =
      (struct window){range->begin, __builtin_align_up(range->begin + range->bytes, PAGE), *place};
  *place = window;
  mprotect(window->begin, window->end - window->begin, PROT_READ | PROT_WRITE);
  pthread_mutex_unlock(&lock);
}

char *memory_allocate(enum range_kind kind, size_t bytes, size_t alignment, void *owner) {
  pthread_mutex_lock(&lock);
  if (!device.start)
    reserve();
  struct space *space = kind == RANGE_DEVICE ? &device : &host;
  char *begin = __builtin_align_up(space->start + space->used, 2 * alignment) + alignment;
  bool fits = bytes < SPACE_BYTES && (size_t)(begin - space->start) + bytes < SPACE_BYTES / 2;
  if (fits)
    space->used = __builtin_align_up(begin + bytes, PAGE) - space->start;
  if (device_is_open)
    protect_device();
  pthread_mutex_unlock(&lock);
  if (!fits)
    return NULL;
  memset(memory_view(begin), POISON, bytes < MAX_POISONED_BYTES ? bytes : MAX_POISONED_BYTES);
  memory_add((struct range){begin, bytes, kind, owner});
  return begin;
}

void memory_remove(const void *begin) {
  struct range key = {.begin = (char *)begin, .bytes = 1};
  pthread_mutex_lock(&lock);
  struct range *range = *(struct range **)tfind(&key, &ranges, compare);
  tdelete(range, &ranges, compare);
  struct window **place = window_at(begin), *window = *place;
  if (window && window->begin == begin) {
    *place = window->next;
    free(window);
  }
  pthread_mutex_unlock(&lock);
  char *page = __builtin_align_down((char *)memory_view(begin), PAGE);
  if (range->kind != RANGE_REGISTERED && range->kind != RANGE_IMAGE)
    madvise(page, range->bytes + (uintptr_t)begin % PAGE,
            range->kind == RANGE_DEVICE ? MADV_REMOVE : MADV_DONTNEED);
  free(range);
}

bool memory_find(const void *address, size_t bytes, struct range *found) {
  struct range key = {.begin = (char *)address, .bytes = 1};
  pthread_mutex_lock(&lock);
  struct range **node = tfind(&key, &ranges, compare);
  if (node)
    *found = **node;
  pthread_mutex_unlock(&lock);
  return node && bytes <= (size_t)(found->begin + found->bytes - key.begin);
}

void *memory_view(const void *address) {
  uintptr_t offset = (uintptr_t)address - (uintptr_t)device.start;
  return device.start && offset < SPACE_BYTES ? device_view + offset : (void *)address;
}

void memory_open_device(bool open) {
  pthread_mutex_lock(&lock);
  device_is_open = open;
  protect_device();
  pthread_mutex_unlock(&lock);
}
