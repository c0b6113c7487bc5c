// Makes a race with a nowait construct show every time. The first few times that a place starts
// one, its thread waits until the construct has done its copies, and that then lingers before it
// ends. An access meanwhile has not waited for it.
#include "host.h"
#include <stdlib.h>
#include <unistd.h>

enum { PLACES = 1021, TIMES = 2, POLL_MICROSECONDS = 500, POLLS = 1000 };
enum { LINGER_MICROSECONDS = 100000 };

static _Atomic uint8_t times[PLACES];
static atomic_int waiting_threads, lingerings;
static __thread int lingerings_before = -1;

void before_nowait(uintptr_t code) {
  lingerings_before = times[code % PLACES] < TIMES ? lingerings : -1;
  if (lingerings_before >= 0) {
    times[code % PLACES]++;
    waiting_threads++;
  }
}

// The construct may depend on what this thread does next, so the wait has a limit.
void after_nowait(void) {
  if (lingerings_before < 0)
    return;
  for (int poll = 0; poll < POLLS && lingerings == lingerings_before; poll++)
    usleep(POLL_MICROSECONDS);
  waiting_threads--;
}

EXPORT void gantry_check_linger(void) {
  if (waiting_threads > 0) {
    lingerings++;
    usleep(LINGER_MICROSECONDS);
  }
}

// Returns false if another construct holds some of the range, which then stays as it is.
EXPORT bool gantry_check_hold(uintptr_t begin, size_t size, int64_t origin, bool forbids_reads) {
  watches_lock();
  struct watch *held =
      watch_overlapping(HELD, begin, begin + size) ? NULL : malloc(sizeof(struct watch));
  if (held) {
    *held = (struct watch){begin, begin + size, HELD, origin, .forbids_reads = forbids_reads};
    watch_add(held);
  }
  watches_unlock();
  return held;
}

EXPORT void gantry_check_let_go(uintptr_t begin) {
  watches_lock();
  watch_remove(watch_overlapping(HELD, begin, begin + 1));
  watches_unlock();
}
