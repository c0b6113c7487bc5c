// The host's watched ranges. A thread remembers the last few stretches that it has used, so an
// access seldom takes the lock.
#include "host.h"
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

enum { REMEMBERED = 8 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *layers[LAYERS];
static atomic_uint generation = 1;

// Any number of ranges may share a place in the hooks' table.
static uint32_t page_counts[WATCHED_PAGES];

// A search narrows these to the gap around its range.
static uintptr_t gap_begin, gap_end;

static __thread struct stretch remembered[REMEMBERED];
static __thread unsigned oldest;

void watches_lock(void) { pthread_mutex_lock(&lock); }

void watches_unlock(void) { pthread_mutex_unlock(&lock); }

static int compare(const void *wanted, const void *known) {
  const struct watch *a = wanted, *b = known;
  if (a->end <= b->begin)
    return gap_end = b->begin < gap_end ? b->begin : gap_end, -1;
  if (b->end <= a->begin)
    return gap_begin = b->end > gap_begin ? b->end : gap_begin, 1;
  return 0;
}

struct watch *watch_overlapping(int layer, uintptr_t begin, uintptr_t end) {
  struct watch **found =
      tfind(&(struct watch){.begin = begin, .end = end}, &layers[layer], compare);
  return found ? *found : NULL;
}

static void count_pages(const struct watch *watch, int change) {
  for (uintptr_t at = watch->begin & -(uintptr_t)PAGE_BYTES; at < watch->end; at += PAGE_BYTES)
    hooks->watched_pages[watched_page_of(at)] = (page_counts[watched_page_of(at)] += change) != 0;
  generation++;
}

void watch_add(struct watch *watch) {
  struct watch **place = tsearch(watch, &layers[watch->layer], compare);
  if (place && *place == watch)
    count_pages(watch, 1);
  else
    free(watch);
}

void watch_remove(struct watch *watch) {
  tdelete(watch, &layers[watch->layer], compare);
  count_pages(watch, -1);
  free(watch);
}

static void survey(struct stretch *stretch, uintptr_t address) {
  watches_lock();
  gap_begin = 0;
  gap_end = UINTPTR_MAX;
  stretch->count = 0;
  for (int layer = LAYERS - 1; layer >= 0; layer--) {
    struct watch *watch = layers[layer] ? watch_overlapping(layer, address, address + 1) : NULL;
    if (watch && stretch->count < MAX_WATCHES_AT_ONE_PLACE) {
      stretch->watches[stretch->count++] = *watch;
      gap_begin = watch->begin > gap_begin ? watch->begin : gap_begin;
      gap_end = watch->end < gap_end ? watch->end : gap_end;
    }
  }
  stretch->begin = gap_begin;
  stretch->end = gap_end;
  stretch->generation = generation;
  watches_unlock();
}

const struct stretch *watches_at(uintptr_t address) {
  struct stretch *all = remembered;
  unsigned now = generation;
  for (struct stretch *stretch = all; stretch < all + REMEMBERED; stretch++)
    if (address >= stretch->begin && address < stretch->end && stretch->generation == now)
      return stretch;
  struct stretch *stretch = &all[oldest++ % REMEMBERED];
  survey(stretch, address);
  return stretch;
}
