// How the code of `gantry cc --check` reaches the checker. Programs have this layout built in, so a
// change needs a new number in the symbol's name.
#pragma once

#include <stddef.h>
#include <stdint.h>

// What the code is about to do. The words after the deed are in its comment.
enum deed {
  LOADS = 0,                 // address, size
  STORES = 1,                // address, size
  COPIES = 2,                // from, size, to
  READS = 3,                 // address, size, count; a library does, and may not look at every byte
  WRITES = 4,                // address, size, count
  READS_MESSAGE = 5,         // address, count, MPI's datatype
  WRITES_MESSAGE = 6,        // likewise
  READS_FORTRAN_MESSAGE = 7, // likewise, with the last two by reference
  WRITES_FORTRAN_MESSAGE = 8,
  READS_ELEMENTS = 9, // a Fortran descriptor
  READS_ARRAY = 10,   // likewise, to copy it
  WRITES_ARRAY = 11,
  RELEASES = 12, // address, size; the object there ends, or a new one begins
  STARTS_NOWAIT = 13,
  HAS_STARTED_NOWAIT = 14,
};

// The state of a byte on the device that kernels may read and write.
enum { IN_USE = 0x80 };

enum { WATCHED_PAGE_SHIFT = 12, WATCHED_PAGES = 1 << 20 };

struct check_hooks {
  // These stay 0 unless the checker runs.
  uintptr_t device_begin, device_bytes;
  const uint8_t *device_states;
  void (*tell)(enum deed deed, uintptr_t a, uintptr_t b, uintptr_t c);

  // The sizes of the host's objects. They are noted from the start, since the checker starts late.
  void (*note_allocation)(uintptr_t begin, size_t size);
  size_t (*forget_allocation)(uintptr_t begin);
  void (*note_section)(uintptr_t begin, size_t bytes_left);
  // Returns SIZE_MAX for an object that it does not know.
  size_t (*bytes_left)(uintptr_t address);

  // Not 0 for the host's pages that hold mapped data, and for those that share their place here.
  uint8_t watched_pages[WATCHED_PAGES];
};

// Gantry's libomptarget defines it for the host, and the checker's worker for its device.
#define CHECK_HOOKS __gantry_check_1

static inline size_t watched_page_of(uintptr_t address) {
  return (address >> WATCHED_PAGE_SHIFT) % WATCHED_PAGES;
}
