// Keeps the states of the devices' bytes in step with allocations, copies and launches.
#include "host.h"
#include "words.h"
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

enum { WORTH_FREEING_BYTES = 1 << 20, BLOCK_BYTES = 1024 };

static struct watch watch_of(uintptr_t device, uintptr_t host, size_t size) {
  return (struct watch){host,
                        host + size,
                        (int)((device - DEVICES_BEGIN) / DEVICE_BYTES),
                        0,
                        device,
                        states_of(device),
                        seen_of(device),
                        false,
                        0};
}

// The program may free what it leaves mapped.
static bool is_still_there(uintptr_t host, size_t size) {
  return msync((void *)(host & -(uintptr_t)PAGE_BYTES), size + host % PAGE_BYTES, MS_ASYNC) == 0;
}

static bool copy_if_readable(uint8_t *to, uintptr_t from, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t copied = process_vm_readv(gettid(), &(struct iovec){to + done, size - done}, 1,
                                      &(struct iovec){(void *)(from + done), size - done}, 1, 0);
    if (copied <= 0)
      return false;
    done += (size_t)copied;
  }
  return true;
}

static void clear(uint8_t *begin, size_t size) {
  size_t head = -(uintptr_t)begin % PAGE_BYTES, whole = (size - head) & -(size_t)PAGE_BYTES;
  if (size < WORTH_FREEING_BYTES || madvise(begin + head, whole, MADV_REMOVE) != 0)
    head = whole = 0;
  memset(begin, 0, head);
  memset(begin + head + whole, 0, size - head - whole);
}

EXPORT void gantry_check_allocated(uintptr_t device, size_t size) {
  FOR_EACH_PIECE(piece, device, device + size)
  put((void *)piece.at, poison_at(piece.at), piece.size);
  memset(states_of(device), IN_USE | UNSET, size);
}

EXPORT void gantry_check_freed(uintptr_t device, size_t size) {
  clear(states_of(device), size);
  clear(seen_of(device), size);
}

EXPORT void gantry_check_written(uintptr_t device, size_t size) {
  memset(states_of(device), IN_USE, size);
}

EXPORT void gantry_check_attached(uintptr_t device, size_t size) {
  memset(states_of(device), IN_USE | POINTER, size);
}

EXPORT void gantry_check_moved(uintptr_t to, uintptr_t from, size_t size) {
  bool is_checked = from - DEVICES_BEGIN < AREA_BYTES;
  for (size_t at = 0; at < size; at++)
    states_of(to)[at] = IN_USE | (is_checked ? states_of(from)[at] & UNSET : 0);
}

static bool looks_like_address(uint64_t word) { return word >> 40 && !(word >> 47); }

// A variable starts with what its image has, but each side initialises a pointer for itself.
EXPORT void gantry_check_declared(uintptr_t device, uintptr_t host, size_t size) {
  memcpy(seen_of(device), (void *)device, size);
  FOR_EACH_PIECE(piece, device, device + size) {
    bool is_pointer = looks_like_address(get((void *)piece.at, piece.size)) &&
                      get((void *)(host + piece.at - device), piece.size) >= PAGE_BYTES;
    put(states_of(piece.at), each(is_pointer ? IN_USE | POINTER : IN_USE), piece.size);
  }
}

// The host's value of a range is right when one device has copied it back. When the range is mapped
// anew, what the host has written was meant for that device. Either way, the others' copies are
// their own.
static void settle_others(const struct watch *source, bool is_copied_back) {
  for (uintptr_t at = source->begin, stop; at < source->end; at = stop) {
    const struct stretch *stretch = watches_at(at);
    stop = source->end < stretch->end ? source->end : stretch->end;
    for (const struct watch *other = stretch->watches; other < stretch->watches + stretch->count;
         other++) {
      if (other->layer == GHOSTS && is_copied_back)
        forget_ghost(at, stop);
      if (!other->device || other->layer == source->layer)
        continue;
      uint8_t *states = other->states + (at - other->begin),
              *seen = other->seen + (at - other->begin);
      for (size_t byte = 0; byte < stop - at; byte++) {
        if (is_copied_back)
          states[byte] = (states[byte] & ~HOST_BAD) | HOST_UNSURE;
        else if (seen[byte] != ((uint8_t *)at)[byte] || states[byte] & HOST_WROTE)
          states[byte] = (states[byte] & ~HOST_WROTE) | HOST_UNSURE;
      }
      if (!is_copied_back)
        memcpy(seen, (void *)at, stop - at);
    }
  }
}

// Moves what ghosts know of a range into its states. Returns the origin of one, or 0.
static int64_t absorb_ghosts(const struct watch *watch) {
  int64_t origin = 0;
  for (struct watch *ghost; (ghost = watch_overlapping(GHOSTS, watch->begin, watch->end));) {
    uintptr_t begin = ghost->begin > watch->begin ? ghost->begin : watch->begin;
    uintptr_t end = ghost->end < watch->end ? ghost->end : watch->end;
    FOR_EACH_PIECE(piece, begin, end) {
      uint64_t bad = get(ghost->states + (piece.at - ghost->begin), piece.size) & each(HOST_BAD);
      uint8_t *place = watch->states + (piece.at - watch->begin);
      if (bad && !written_unseen(ghost, piece.at)) {
        put(place, get(place, piece.size) | bad, piece.size);
        origin = ghost->origin;
      }
    }
    watch_remove(ghost);
  }
  return origin;
}

// dev.gantry.tool.check.Library has the same numbers.
enum pairing { MAPPED, DECLARED, ASSOCIATED };

// Pairs a host range with its copy. Returns the origin of a loss that it takes over, or 0, or -1 if
// the host's side cannot be read and so is not watched.
EXPORT int64_t gantry_check_pair(uintptr_t device, uintptr_t host, size_t size, int64_t origin,
                                 enum pairing pairing) {
  struct watch *watch = malloc(sizeof *watch);
  if (!watch || (pairing != DECLARED && !copy_if_readable(seen_of(device), host, size)))
    return free(watch), -1;
  for (size_t at = 0; pairing == ASSOCIATED && at < size; at++)
    states_of(device)[at] |= HOST_UNSURE;
  *watch = watch_of(device, host, size);
  watch->origin = origin;
  if (pairing == MAPPED)
    settle_others(watch, false);
  watches_lock();
  int64_t lost = absorb_ghosts(watch);
  watch_add(watch);
  watches_unlock();
  return lost;
}

// Returns the bytes of a piece that kernels have changed and the host has not.
static uint64_t device_news(const struct watch *watch, struct piece piece) {
  size_t offset = piece.at - watch->begin;
  uint64_t news =
      nonzero(get((void *)(watch->device + offset), piece.size) ^
              get(watch->seen + offset, piece.size)) &
      ~having(get(watch->states + offset, piece.size), HOST_WROTE | HOST_UNSURE | POINTER | UNSET);
  return news && (written_unseen(watch, piece.at) || is_in_device_pointer(watch->device + offset))
             ? 0
             : news;
}

static struct watch *new_ghost(uintptr_t host, size_t size, int64_t origin) {
  struct watch *ghost = calloc(1, sizeof *ghost + 2 * size);
  if (ghost) {
    uint8_t *states = (uint8_t *)(ghost + 1);
    *ghost = (struct watch){host, host + size, GHOSTS, origin, 0, states, states + size, false, 0};
  }
  return ghost;
}

static void mark_bad(struct watch *ghost, struct piece piece, uint64_t bad) {
  memcpy(ghost->seen + (piece.at - ghost->begin), (void *)piece.at, piece.size);
  put(ghost->states + (piece.at - ghost->begin), bad & each(HOST_BAD), piece.size);
  ghost->bad_bytes += (size_t)__builtin_popcountll(bad) / 8;
}

static void add_ghost(struct watch *ghost) {
  watches_lock();
  for (struct watch *old; (old = watch_overlapping(GHOSTS, ghost->begin, ghost->end));)
    watch_remove(old);
  watch_add(ghost);
  watches_unlock();
}

// Ends a pairing. What the host now lacks becomes a ghost: of the first origin if kernels' results
// are dropped here, and otherwise of the second. With a first origin of 0 it leaves none.
EXPORT void gantry_check_unpair(uintptr_t device, uintptr_t host, size_t size, int64_t if_dropped,
                                int64_t if_older) {
  struct watch watch = watch_of(device, host, size), *ghost = NULL;
  size_t freed = 0;
  uintptr_t end = if_dropped && is_still_there(host, size) ? host + size : host;
  FOR_EACH_PIECE(piece, host, end) {
    uint64_t news = device_news(&watch, piece);
    uint64_t bad = having(get(watch.states + (piece.at - host), piece.size), HOST_BAD);
    bad = news | (bad && !written_unseen(&watch, piece.at) ? bad : 0);
    if (bad && (ghost || (ghost = new_ghost(host, size, if_older)))) {
      mark_bad(ghost, piece, bad);
      ghost->origin = news ? if_dropped : ghost->origin;
    }
    // The ghost grows as the states go, so the two are never whole at once.
    size_t done = piece.at + piece.size - host;
    if (done - freed >= 4 * WORTH_FREEING_BYTES) {
      gantry_check_freed(device + freed, done - freed);
      freed = done;
    }
  }
  watches_lock();
  struct watch *paired = watch_overlapping(watch.layer, host, host + 1);
  if (paired)
    watch_remove(paired);
  watches_unlock();
  if (ghost)
    add_ghost(ghost);
}

// Comes before a copy to the device. Returns whether that overwrites kernels' results, which is a
// bug only if the host goes on to read those bytes.
EXPORT bool gantry_check_sending(uintptr_t device, uintptr_t host, size_t size) {
  struct watch watch = watch_of(device, host, size);
  bool overwrites = false;
  FOR_EACH_PIECE(piece, host, host + size) {
    size_t offset = piece.at - host;
    uint64_t states = get(watch.states + offset, piece.size);
    uint64_t value = get((void *)piece.at, piece.size), news = device_news(&watch, piece);
    uint64_t bad = having(states, HOST_BAD);
    bad = bad && !written_unseen(&watch, piece.at) ? bad : 0;
    uint64_t unset = if_poison(bad, value, piece.at);
    overwrites |= news != 0;
    put(watch.states + offset,
        each(IN_USE) | (states & each(POINTER)) | ((bad | news) & each(HOST_BAD)) |
            (unset & each(UNSET)) | (bad & ~unset & ~news & each(SENT_BAD)),
        piece.size);
    put(watch.seen + offset, value, piece.size);
  }
  return overwrites;
}

// Comes after a copy to the host. Returns whether that has brought uninitialised bytes.
EXPORT bool gantry_check_returned(uintptr_t device, uintptr_t host, size_t size) {
  bool brought_unset = false;
  struct watch watch = watch_of(device, host, size);
  settle_others(&watch, true);
  memcpy(seen_of(device), (void *)host, size);
  FOR_EACH_PIECE(piece, device, device + size) {
    uint64_t states = get(states_of(piece.at), piece.size);
    uint64_t unset = if_poison(having(states, UNSET), get((void *)piece.at, piece.size), piece.at);
    uint64_t kept = states & ~having(states, UNSET) & each(POINTER | SENT_BAD | HOST_BAD);
    brought_unset |= unset != 0;
    put(states_of(piece.at), each(IN_USE) | kept | (unset & each(UNSET | HOST_BAD)), piece.size);
  }
  return brought_unset;
}

// Likewise for a routine's copy to some other place on the host.
EXPORT void gantry_check_fetched(uintptr_t device, uintptr_t host, size_t size, int64_t origin) {
  struct watch *ghost = NULL;
  FOR_EACH_PIECE(piece, host, host + size) {
    uint64_t states = get(states_of(device) + (piece.at - host), piece.size);
    uint64_t unset = if_poison(having(states, UNSET), get((void *)piece.at, piece.size), piece.at);
    if (unset && (ghost || (ghost = new_ghost(host, size, origin))))
      mark_bad(ghost, piece, unset);
  }
  if (ghost)
    add_ghost(ghost);
}

static void note_changes(const struct watch *watch, uintptr_t begin, uintptr_t end) {
  FOR_EACH_PIECE(piece, begin, end) {
    size_t offset = piece.at - watch->begin;
    uint64_t value = get((void *)piece.at, piece.size);
    uint64_t changed = nonzero(value ^ get(watch->seen + offset, piece.size));
    uint64_t states = get(watch->states + offset, piece.size);
    if (changed & ~having(states, HOST_WROTE | POINTER))
      put(watch->states + offset,
          (states & ~each(HOST_BAD)) | each(HOST_UNSURE) | (changed & each(HOST_WROTE)),
          piece.size);
    if (changed)
      put(watch->seen + offset, value, piece.size);
  }
}

// Comes before a kernel that may use the range. It shows the worker what the host has now, and
// finds what code without hooks has written.
EXPORT void gantry_check_compare(uintptr_t device, uintptr_t host, size_t size) {
  struct watch watch = watch_of(device, host, size);
  uintptr_t end = is_still_there(host, size) ? host + size : host;
  for (uintptr_t at = host, stop; at < end; at = stop) {
    stop = (at | (BLOCK_BYTES - 1)) + 1 < end ? (at | (BLOCK_BYTES - 1)) + 1 : end;
    if (memcmp((void *)at, watch.seen + (at - host), stop - at) != 0)
      note_changes(&watch, at, stop);
  }
}
