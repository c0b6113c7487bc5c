// A twin calls these before each load and store. A thread may use its own stack, its image and the
// memory that the device knows; other threads may run first.
#include "inside.h"
#include <string.h>

enum { RECENT = 8 };

static struct range recent[RECENT];
static unsigned oldest;

void access_start(void) { memset(recent, 0, sizeof recent); }

static bool is_within(const void *address, size_t bytes, const void *begin, size_t limit) {
  return bytes <= limit && (uintptr_t)address - (uintptr_t)begin <= limit - bytes;
}

static bool is_known(const void *address, size_t bytes) {
  const struct launch *launch = running_launch;
  if (is_within(address, 1, launch->twin->dynamic_shared, MAX_DYNAMIC_SHARED))
    return is_within(address, bytes, launch->twin->dynamic_shared, launch->dynamic_shared_bytes);
  for (int index = 0; index < RECENT; index++)
    if (is_within(address, bytes, recent[index].begin, recent[index].bytes))
      return true;
  struct range found;
  if (!memory_find(address, bytes, &found))
    return launch->reaches_host_memory && (uintptr_t)address > 0xFFFF &&
           memory_view(address) == address;
  recent[oldest++ % RECENT] = found;
  return true;
}

bool is_on_own_stack(const void *address) {
  return is_within(address, 1, running->stack, STACK_BYTES);
}

void access_check(const void *address, size_t bytes) {
  if (is_within(address, bytes, running->stack, STACK_BYTES) || !bytes)
    return;
  if (!is_known(address, bytes)) {
    trace("bad address %p in thread %u of %s", address, running->index,
          running_launch->kernel->name);
    fiber_fault(BAD_ADDRESS);
  }
  fiber_tick();
}

#define DEFINE_CHECKS(bytes)                                                                       \
  INTRINSIC(void, "__sanitizer_cov_load" #bytes, check_load##bytes, const void *address) {         \
    access_check(address, bytes);                                                                  \
  }                                                                                                \
  INTRINSIC(void, "__sanitizer_cov_store" #bytes, check_store##bytes, const void *address) {       \
    access_check(address, bytes);                                                                  \
  }

DEFINE_CHECKS(1)
DEFINE_CHECKS(2)
DEFINE_CHECKS(4)
DEFINE_CHECKS(8)
DEFINE_CHECKS(16)

INTRINSIC(void *, "__wrap_memmove", checked_move, void *to, const void *from, size_t bytes) {
  access_check(to, bytes);
  access_check(from, bytes);
  return memmove(to, from, bytes);
}

INTRINSIC(void *, "__wrap_memcpy", checked_copy, void *to, const void *from, size_t bytes) {
  return checked_move(to, from, bytes);
}

INTRINSIC(void *, "__wrap_memset", checked_fill, void *to, int value, size_t bytes) {
  access_check(to, bytes);
  return memset(to, value, bytes);
}

INTRINSIC(void, "twin.tick", before_atomic, void) { fiber_tick(); }
INTRINSIC(void, "twin.aligned", check_alignment, const void *address, uint32_t bytes) {
  if ((uintptr_t)address & (bytes - 1))
    fiber_fault(MISALIGNED);
}
INTRINSIC(void, "twin.atomic", check_atomic, const void *address, uint32_t bytes) {
  check_alignment(address, bytes);
  access_check(address, bytes);
}
INTRINSIC(void, "twin.spin", suspend, void) { spin(); }
INTRINSIC(void, "twin.trap", trap, void) { fiber_fault(TRAPPED); }
INTRINSIC(void, "twin.assembly", assembly, void) {
  complain("%s has reached inline assembly, which a twin cannot run", running_launch->kernel->name);
  fiber_fault(MISUSED);
}

INTRINSIC(uint64_t, "twin.readsteadycounter", steady_counter, void) { return nanoseconds(); }
