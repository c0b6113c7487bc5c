// The functions that `gantry cc --check` calls at each access. They are bitcode, built once for the
// host and once ON_DEVICE, and are inlined: the checker takes its caller for the place of the
// access.
#include "hooks.h"
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// On LLVM's runtime it is absent, and the program runs unchecked.
extern struct check_hooks CHECK_HOOKS __attribute__((weak, visibility("default")));
static struct check_hooks *const hooks = &CHECK_HOOKS;

#define INLINE inline __attribute__((always_inline))
#define HOOK __attribute__((always_inline))
#define NAMED(name) __gantry_check_##name

static INLINE void tell(enum deed deed, uintptr_t a, uintptr_t b, uintptr_t c) {
  if (hooks && hooks->tell) {
    __attribute__((nomerge)) hooks->tell(deed, a, b, c);
    __asm__ volatile(""); // A tail call would lose the place.
  }
}

// The size is at most a page, and on the device at most eight bytes.
static INLINE bool needs_look(uintptr_t address, size_t size) {
  if (!hooks)
    return false;
  uintptr_t offset = address - hooks->device_begin;
#ifdef ON_DEVICE
  uint64_t usable = UINT64_C(0x0101010101010101) * IN_USE, states = usable;
  if (offset < hooks->device_bytes)
    memcpy(&states, hooks->device_states + offset, size);
  return states != usable;
#else
  return offset < hooks->device_bytes || hooks->watched_pages[watched_page_of(address)] ||
         (size > 8 && hooks->watched_pages[watched_page_of(address + size - 1)]);
#endif
}

static INLINE void access(enum deed deed, uintptr_t address, size_t size) {
  bool looks =
      size == 16 ? needs_look(address, 8) || needs_look(address + 8, 8) : needs_look(address, size);
  if (__builtin_expect(looks, false))
    tell(deed, address, size, 0);
}

// AddressSanitizer's pass calls these.

#define OF_SIZE(size)                                                                              \
  HOOK void NAMED(load##size)(uintptr_t address) { access(LOADS, address, size); }                 \
  HOOK void NAMED(store##size)(uintptr_t address) { access(STORES, address, size); }
OF_SIZE(1)
OF_SIZE(2)
OF_SIZE(4)
OF_SIZE(8)
OF_SIZE(16)

HOOK void NAMED(loadN)(uintptr_t address, size_t size) { tell(LOADS, address, size, 0); }

HOOK void NAMED(storeN)(uintptr_t address, size_t size) { tell(STORES, address, size, 0); }

HOOK void *NAMED(memcpy)(void *to, const void *from, size_t size) {
  tell(COPIES, (uintptr_t)from, size, (uintptr_t)to);
  return memcpy(to, from, size);
}

HOOK void *NAMED(memmove)(void *to, const void *from, size_t size) {
  tell(COPIES, (uintptr_t)from, size, (uintptr_t)to);
  return memmove(to, from, size);
}

HOOK void *NAMED(memset)(void *to, int value, size_t size) {
  tell(STORES, (uintptr_t)to, size, 0);
  return memset(to, value, size);
}

HOOK void __asan_handle_no_return(void) {}

// check/calls.awk adds the calls of the rest.

HOOK uintptr_t NAMED(word_ptr)(void *value) { return (uintptr_t)value; }

HOOK uintptr_t NAMED(word_i32)(int32_t value) { return (uintptr_t)value; }

HOOK uintptr_t NAMED(word_i64)(int64_t value) { return (uintptr_t)value; }

#define TELLING(name, deed)                                                                        \
  HOOK void NAMED(name)(uintptr_t a, uintptr_t b, uintptr_t c) { tell(deed, a, b, c); }
TELLING(reads, READS)
TELLING(writes, WRITES)
TELLING(reads_message, READS_MESSAGE)
TELLING(writes_message, WRITES_MESSAGE)
TELLING(reads_fortran_message, READS_FORTRAN_MESSAGE)
TELLING(writes_fortran_message, WRITES_FORTRAN_MESSAGE)
TELLING(reads_elements, READS_ELEMENTS)
TELLING(reads_array, READS_ARRAY)
TELLING(writes_array, WRITES_ARRAY)

HOOK void NAMED(updates)(void *address, size_t size) { access(LOADS, (uintptr_t)address, size); }

#ifndef ON_DEVICE

static INLINE size_t bytes_left_in(void *object) {
  return __builtin_dynamic_object_size(object, 0);
}

HOOK void NAMED(maps)(void *section) {
  if (hooks && hooks->note_section)
    hooks->note_section((uintptr_t)section, bytes_left_in(section));
}

HOOK void NAMED(ends)(void *variable) {
  size_t size = bytes_left_in(variable);
  if (size != SIZE_MAX && (size > 1 << WATCHED_PAGE_SHIFT || needs_look((uintptr_t)variable, size)))
    tell(RELEASES, (uintptr_t)variable, size, 0);
}

int omp_get_num_devices(void);

HOOK void NAMED(starts_nowait)(void) {
  if (hooks)
    omp_get_num_devices(); // The checker has to run by now.
  tell(STARTS_NOWAIT, 0, 0, 0);
}

HOOK void NAMED(has_started_nowait)(void) { tell(HAS_STARTED_NOWAIT, 0, 0, 0); }

HOOK void NAMED(frees)(uintptr_t block, uintptr_t unused, uintptr_t also_unused) {
  (void)unused, (void)also_unused;
  if (hooks && hooks->forget_allocation && block)
    tell(RELEASES, block, hooks->forget_allocation(block), 0);
}

static INLINE void *allocated(void *block, size_t size) {
  if (hooks && hooks->note_allocation && block) {
    hooks->note_allocation((uintptr_t)block, size);
    tell(RELEASES, (uintptr_t)block, size, 0);
  }
  return block;
}

void *_Znwm(size_t size);
void *_Znam(size_t size);

HOOK void *NAMED(malloc)(size_t size) { return allocated(malloc(size), size); }

HOOK void *NAMED(_Znwm)(size_t size) { return allocated(_Znwm(size), size); }

HOOK void *NAMED(_Znam)(size_t size) { return allocated(_Znam(size), size); }

HOOK void *NAMED(calloc)(size_t count, size_t size) {
  return allocated(calloc(count, size), count * size);
}

HOOK void *NAMED(realloc)(void *block, size_t size) {
  return allocated(realloc(block, size), size);
}

HOOK void *NAMED(aligned_alloc)(size_t alignment, size_t size) {
  return allocated(aligned_alloc(alignment, size), size);
}

HOOK int NAMED(posix_memalign)(void **block, size_t alignment, size_t size) {
  int status = posix_memalign(block, alignment, size);
  if (status == 0)
    allocated(*block, size);
  return status;
}

#endif
