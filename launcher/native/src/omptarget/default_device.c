// libomp has each task's default device. It shuts down in a destructor while other threads may
// still offload, and would abort at their next question. So near the end they keep their last
// answers.
#include "omptarget.h"
#include <time.h>

enum { UNKNOWN = INT32_MIN, PAUSE_NANOS = 20000, MAX_PAUSES = 10000 };

static atomic_bool frozen;
static atomic_int initial_answer = UNKNOWN;
static THREAD_LOCAL bool is_exiting_thread;
static THREAD_LOCAL int last_answer = UNKNOWN;

void read_initial_default_device(void) {
  if (initial_answer == UNKNOWN)
    initial_answer = omp_get_default_device ? omp_get_default_device() : 0;
}

int default_device(void) {
  if (UNLIKELY(!omp_get_default_device))
    return 0;
  struct guest_activity *activity = guest_activity();
  activity->asks_libomp = true;
  atomic_signal_fence(memory_order_seq_cst);
  if (!atomic_load_explicit(&frozen, memory_order_relaxed) || is_exiting_thread)
    last_answer = omp_get_default_device();
  activity->asks_libomp = false;
  return last_answer == UNKNOWN ? initial_answer : last_answer;
}

static bool any_thread_asks(void) {
  const struct guest_activity *activity;
  for (unsigned thread = 0; (activity = guest_activity_of(thread)); thread++)
    if (activity->asks_libomp)
      return true;
  return false;
}

// The first pause lets the askers' marks become visible, which saves every region a fence.
void freeze_default_devices(void) {
  is_exiting_thread = true;
  if (atomic_exchange(&frozen, true) || !guest_activity_of(0))
    return;
  int pauses = 0;
  do
    nanosleep(&(struct timespec){0, PAUSE_NANOS}, NULL);
  while (any_thread_asks() && ++pauses < MAX_PAUSES);
}
