// Takes a library's destructors from the dynamic loader at exit.
//
// The loader still marks the library as not initialised, by a bit in the private part of its
// record. Opening any library that needs it would then run its constructors again, and wipe its
// thread-local variables in every thread. So the bit is put back. Its place differs between
// versions of glibc, and is found by comparing the record with a copy.
#include "internal.h"
#include <stdlib.h>
#include <string.h>

// The bit is in this part of the record, which is longer.
enum { COMPARED_WORDS = 120 };

struct unmarked {
  uint64_t *record, copy[COMPARED_WORDS];
  struct unmarked *next;
};

static struct unmarked *unmarked;

struct destructors destructors_of(const struct link_map *object) {
  return (struct destructors){dynamic_address(object, DT_FINI_ARRAY),
                              dynamic_value(object, DT_FINI_ARRAYSZ) / sizeof(void *),
                              dynamic_address(object, DT_FINI)};
}

// Returns false unless a single word has lost a single bit.
static bool put_back_mark(struct unmarked *library) {
  size_t place = 0, places = 0;
  for (size_t at = sizeof(struct link_map) / sizeof(uint64_t); at < COMPARED_WORDS; at++) {
    uint64_t changed = library->copy[at] ^ library->record[at];
    if (__builtin_popcountll(changed) == 1 && (changed & library->copy[at]))
      place = at, places++;
  }
  if (places == 1)
    library->record[place] = library->copy[place];
  return places == 1;
}

// The loader calls this for one of the libraries, which it has just marked.
static void in_place_of_destructors(void) {
  for (struct unmarked **link = &unmarked, *library; (library = *link);) {
    if (put_back_mark(library)) {
      *link = library->next;
      free(library);
    } else {
      link = &library->next;
    }
  }
}

static bool set_entry(const struct link_map *library, ElfW(Sxword) tag, uintptr_t value) {
  const ElfW(Dyn) *entry = dynamic_entry(library, tag);
  return entry && overwrite_word(&entry->d_un, value);
}

struct destructors take_destructors(struct link_map *library) {
  struct destructors taken = destructors_of(library);
  if (!set_entry(library, DT_FINI_ARRAYSZ, 0))
    taken.count = 0;
  struct unmarked *added;
  if (!set_entry(library, DT_FINI, (uintptr_t)in_place_of_destructors - library->l_addr)) {
    taken.last = NULL;
  } else if ((added = malloc(sizeof *added))) {
    added->record = (uint64_t *)library;
    memcpy(added->copy, library, sizeof added->copy);
    added->next = unmarked;
    unmarked = added;
  }
  return taken;
}
