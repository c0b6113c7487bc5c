// What the parts of the checker's library know of each other. Java calls those that are exported.
#pragma once

#include "shared.h"

// What the host's accesses to a range are checked against.
struct watch {
  uintptr_t begin, end;
  int layer;
  int64_t origin;   // The number by which Java knows the variable and its clause.
  uintptr_t device; // Its copy, or 0.
  uint8_t *states, *seen;
  bool forbids_reads;
  _Atomic size_t bad_bytes;
};

// Each device has a layer of mapped ranges. A ghost is a range whose mapping has ended and left the
// host with bad values. A held range is one that a nowait construct is copying.
enum { GHOSTS = DEVICES, HELD, LAYERS };

// watches.c. Ranges of one layer do not overlap. All but watches_at need the lock.
void watches_lock(void);
void watches_unlock(void);
struct watch *watch_overlapping(int layer, uintptr_t begin, uintptr_t end);
// Takes what malloc has given, and frees it when it is removed.
void watch_add(struct watch *watch);
void watch_remove(struct watch *watch);

enum { MAX_WATCHES_AT_ONE_PLACE = 6 };

// The watches of all of a stretch. They are copies, and a ghost's may have gone since.
struct stretch {
  uintptr_t begin, end;
  unsigned generation, count;
  struct watch watches[MAX_WATCHES_AT_ONE_PLACE];
};
const struct stretch *watches_at(uintptr_t address);

// accesses.c
// Says that a range within one ghost has been written.
void forget_ghost(uintptr_t begin, uintptr_t end);
// Tells, by a mask that is not 0, whether code without hooks has written the word at an address.
uint64_t written_unseen(const struct watch *watch, uintptr_t address);

// nowait.c
void before_nowait(uintptr_t code);
void after_nowait(void);
