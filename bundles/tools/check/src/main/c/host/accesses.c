// Looks at the host's accesses to pages that hold mapped data. A read is stale only where the
// device has another value, and the host's has not changed by any means since the two last met.
#include "host.h"
#include "words.h"

struct verdict {
  enum question_kind kind;
  uintptr_t address; // 0 while nothing is wrong.
  int64_t origin;
  size_t unset_bytes;
};

uint64_t written_unseen(const struct watch *watch, uintptr_t address) {
  uintptr_t word = address & -(uintptr_t)8;
  struct piece piece = piece_at(word > watch->begin ? word : watch->begin, watch->end);
  size_t offset = piece.at - watch->begin;
  return nonzero(get((void *)piece.at, piece.size) ^ get(watch->seen + offset, piece.size)) &
         ~having(get(watch->states + offset, piece.size), HOST_WROTE | POINTER);
}

static void load(const struct watch *watch, uintptr_t begin, uintptr_t end,
                 struct verdict *verdict) {
  FOR_EACH_PIECE(piece, begin, end) {
    size_t offset = piece.at - watch->begin;
    uint64_t states = get(watch->states + offset, piece.size);
    uint64_t value = get((void *)piece.at, piece.size), stale = 0;
    if (watch->device)
      stale = nonzero(value ^ get((void *)(watch->device + offset), piece.size)) &
              having(states, IN_USE) & ~having(states, HOST_WROTE | HOST_UNSURE | POINTER | UNSET);
    if (stale && is_in_device_pointer(watch->device + offset))
      stale = 0;
    uint64_t bad = having(states, HOST_BAD);
    if (!(stale | bad) || written_unseen(watch, piece.at))
      continue;
    uint64_t unset = if_poison(bad, value, piece.at), lost = bad & ~unset;
    verdict->unset_bytes += (size_t)__builtin_popcountll(unset) / 8;
    if (!verdict->address)
      verdict->origin = watch->origin;
    if (!verdict->address && (stale | lost)) {
      verdict->kind = stale ? HOST_READS_STALE : HOST_READS_LOST;
      verdict->address = piece.at + first_of(stale ?: lost);
    }
  }
}

// Returns how many bytes were bad.
static size_t store(const struct watch *watch, uintptr_t begin, uintptr_t end) {
  size_t mended = 0;
  FOR_EACH_PIECE(piece, begin, end) {
    uint8_t *place = watch->states + (piece.at - watch->begin);
    uint64_t states = get(place, piece.size);
    mended += (size_t)__builtin_popcountll(states & each(HOST_BAD));
    put(place, (states | each(HOST_WROTE)) & ~each(HOST_BAD), piece.size);
  }
  return mended;
}

// Another thread may drop a ghost at any time, so this finds it anew under the lock.
static void access_ghost(enum deed deed, uintptr_t begin, uintptr_t end, struct verdict *verdict) {
  watches_lock();
  struct watch *ghost = watch_overlapping(GHOSTS, begin, begin + 1);
  if (ghost) {
    end = end < ghost->end ? end : ghost->end;
    if (deed == LOADS || deed == READS)
      load(ghost, begin, end, verdict);
    else if (end - begin == ghost->end - ghost->begin ||
             (ghost->bad_bytes -= store(ghost, begin, end)) == 0)
      watch_remove(ghost);
  }
  watches_unlock();
}

void forget_ghost(uintptr_t begin, uintptr_t end) { access_ghost(STORES, begin, end, NULL); }

static void access_watch(const struct watch *watch, enum deed deed, uintptr_t begin, uintptr_t end,
                         struct verdict *verdict) {
  bool reads = deed == LOADS || deed == READS;
  if (watch->layer == GHOSTS)
    access_ghost(deed, begin, end, verdict);
  else if (watch->layer == HELD && (watch->forbids_reads || deed == STORES) && !verdict->address)
    *verdict =
        (struct verdict){reads ? HOST_READS_HELD : HOST_WRITES_HELD, begin, watch->origin, 0};
  else if (watch->layer != HELD && reads)
    load(watch, begin, end, verdict);
  else if (watch->layer != HELD && deed == STORES)
    store(watch, begin, end);
}

static void host_access(enum deed deed, uintptr_t address, size_t size, uintptr_t code) {
  if (address - DEVICES_BEGIN < AREA_BYTES && size > 0)
    return (void)ask(HOST_USES_DEVICE, code, address, size, 0);
  struct verdict verdict = {0};
  for (uintptr_t at = address, end = address + size; at < end;) {
    const struct stretch *stretch = watches_at(at);
    uintptr_t stop = end < stretch->end ? end : stretch->end;
    for (unsigned index = 0; index < stretch->count; index++)
      access_watch(&stretch->watches[index], deed, at, stop, &verdict);
    at = stop;
  }
  if (verdict.address)
    ask(verdict.kind, code, verdict.address, size, verdict.origin);
  else if (verdict.unset_bytes >= size && size > 0)
    ask(HOST_READS_UNSET, code, address, size, verdict.origin);
}

static void tell(enum deed deed, uintptr_t a, uintptr_t b, uintptr_t c) {
  uintptr_t code = (uintptr_t)__builtin_return_address(0);
  if (deed == STARTS_NOWAIT)
    before_nowait(code);
  else if (deed == HAS_STARTED_NOWAIT)
    after_nowait();
  else
    for_each_range(host_access, code, deed, a, b, c);
}

EXPORT void gantry_check_watch_host(bool wanted) {
  hooks->tell = wanted ? tell : NULL;
  hooks->device_begin = DEVICES_BEGIN;
  hooks->device_bytes = wanted ? AREA_BYTES : 0;
}

// Checks a routine's copy from or to the host as the program's own access.
EXPORT void gantry_check_host_access(bool writes, uintptr_t address, size_t size, uintptr_t code) {
  host_access(writes ? STORES : READS, address, size, code);
}

EXPORT size_t gantry_check_bytes_left(uintptr_t address) { return hooks->bytes_left(address); }
