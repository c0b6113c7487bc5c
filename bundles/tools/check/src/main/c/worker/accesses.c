// Looks at the accesses of kernels that the inlined hooks could not pass.
#include "words.h"
#include "worker.h"

EXPORT struct check_hooks CHECK_HOOKS;
struct check_hooks *hooks = &CHECK_HOOKS;

static bool is_own(uintptr_t address) { return address - OWN_BEGIN < DEVICE_BYTES; }

// Returns a piece's states. All of an image that is no mapped variable is free for use.
static uint64_t states_in(struct piece piece, enum question_kind if_outside, uintptr_t code) {
  uint64_t states = get(states_of(piece.at), piece.size);
  uint64_t outside = ~having(states, IN_USE) & first_bytes(piece.size);
  if (outside && piece.at >= IMAGES_BEGIN)
    put(states_of(piece.at), states |= outside & each(IN_USE), piece.size);
  else if (outside)
    ask(if_outside, code, piece.at + first_of(outside), piece.size - first_of(outside), 0);
  return states;
}

static void store(uintptr_t address, size_t size, uintptr_t code) {
  FOR_EACH_PIECE(piece, address, address + size) {
    uint64_t states = states_in(piece, DEVICE_WRITES_OUTSIDE, code);
    if (states & ~each(IN_USE | POINTER))
      put(states_of(piece.at), states & each(IN_USE | POINTER), piece.size);
  }
}

// An access may take in padding, so it is uninitialised only if all of its bytes are.
static void load(uintptr_t address, size_t size, bool wants_values, uintptr_t code) {
  bool all_unset = wants_values;
  FOR_EACH_PIECE(piece, address, address + size) {
    uint64_t states = states_in(piece, DEVICE_READS_OUTSIDE, code);
    uint64_t value = get((void *)piece.at, piece.size);
    uint64_t unset = if_poison(having(states, UNSET), value, piece.at);
    uint64_t same = ~nonzero(value ^ get(seen_of(piece.at), piece.size));
    uint64_t stale = having(states, HOST_WROTE) & ~having(states, UNSET | POINTER) & ~same;
    uint64_t sent_bad = having(states, SENT_BAD) & (same | having(states, HOST_WROTE));
    all_unset &= unset == first_bytes(piece.size);
    if (stale && !is_in_device_pointer(piece.at))
      ask(DEVICE_READS_STALE, code, piece.at + first_of(stale), size, 0);
    else if (sent_bad)
      ask(DEVICE_READS_SENT_BAD, code, piece.at + first_of(sent_bad), size, 0);
  }
  if (all_unset && size > 0)
    ask(DEVICE_READS_UNSET, code, address, size, 0);
}

static void device_access(enum deed deed, uintptr_t address, size_t size, uintptr_t code) {
  if (!is_own(address) || size > DEVICE_BYTES)
    return;
  if (deed == STORES)
    store(address, size, code);
  else
    load(address, size, true, code);
}

// A copy of what is uninitialised is no bug yet, and the copy is uninitialised in its turn.
static void copy(uintptr_t to, uintptr_t from, size_t size, uintptr_t code) {
  load(from, size, false, code);
  for (size_t done = 0; done < size; done++) {
    size_t at = to < from ? done : size - 1 - done;
    uint8_t unset = *states_of(from + at) & UNSET;
    if (*states_of(to + at) != IN_USE)
      store(to + at, 1, code);
    if (unset && *states_of(to + at))
      *states_of(to + at) |= UNSET;
  }
}

static void tell(enum deed deed, uintptr_t a, uintptr_t b, uintptr_t c) {
  uintptr_t code = (uintptr_t)__builtin_return_address(0);
  if (deed == COPIES && is_own(a) && is_own(c) && b <= DEVICE_BYTES)
    copy(c, a, b, code);
  else
    for_each_range(device_access, code, deed, a, b, c);
}

void watch_accesses(void) {
  hooks->device_begin = OWN_BEGIN;
  hooks->device_bytes = DEVICE_BYTES;
  hooks->device_states = states_of(OWN_BEGIN);
  hooks->tell = tell;
}
