// Signals. Destroyed ones are kept, so that using one is found.
#include "double.h"
#include <pthread.h>
#include <time.h>

enum { ALIVE = 0x5167A1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

struct signal *signal_of(hsa_signal_t handle) {
  struct signal *signal = (struct signal *)handle.handle;
  if (!signal || signal->alive != ALIVE) {
    complain("a signal is used that does not exist");
    abort();
  }
  return signal;
}

void start_thread(void *(*run)(void *), void *argument) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, run, argument) != 0)
    abort();
  pthread_detach(thread);
}

hsa_signal_t new_signal(hsa_signal_value_t value) {
  struct signal *signal = zeroed(sizeof *signal);
  *signal = (struct signal){ALIVE, .value = value};
  live_objects++;
  return (hsa_signal_t){(uint64_t)signal};
}

hsa_status_t hsa_signal_create(hsa_signal_value_t value, uint32_t consumers,
                               const hsa_agent_t *agents, hsa_signal_t *made) {
  ENTER;
  REQUIRE(!consumers == !agents, INVALID_ARGUMENT);
  *made = new_signal(value);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t value, uint32_t consumers,
                                   const hsa_agent_t *agents, uint64_t attributes,
                                   hsa_signal_t *made) {
  REQUIRE(attributes == 0, INVALID_ARGUMENT);
  return hsa_signal_create(value, consumers, agents, made);
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
  ENTER;
  signal_of(signal)->alive = 0;
  object_is_gone();
  return HSA_STATUS_SUCCESS;
}

hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t signal) {
  return signal_of(signal)->value;
}

static void change(hsa_signal_t handle, hsa_signal_value_t amount, bool replaces) {
  struct signal *signal = signal_of(handle);
  pthread_mutex_lock(&lock);
  if (signal->is_doorbell)
    trace("doorbell for %ld packets", amount - signal->value);
  signal->value = replaces ? amount : signal->value - amount;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
}

void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value) {
  change(signal, value, true);
}
void hsa_signal_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  change(signal, value, true);
}
void hsa_signal_subtract_screlease(hsa_signal_t signal, hsa_signal_value_t value) {
  change(signal, value, false);
}

static bool holds(hsa_signal_condition_t condition, hsa_signal_value_t value,
                  hsa_signal_value_t other) {
  const bool results[] = {value == other, value != other, value < other, value >= other};
  return results[condition];
}

// For the trace, in which a wait that is taken up again counts once.
static __thread uint64_t last_awaited;
static __thread bool last_is_over;

// A wait may end early, and this one does after a millisecond if it has any limit.
hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t handle, hsa_signal_condition_t condition,
                                             hsa_signal_value_t other, uint64_t limit,
                                             hsa_wait_state_t state) {
  (void)state;
  if (limit != UINT64_MAX && (last_awaited != handle.handle || last_is_over))
    trace("the host waits");
  last_awaited = handle.handle;
  struct signal *signal = signal_of(handle);
  struct timespec soon;
  clock_gettime(CLOCK_REALTIME, &soon);
  soon.tv_sec += (soon.tv_nsec + 1000000) / 1000000000;
  soon.tv_nsec = (soon.tv_nsec + 1000000) % 1000000000;
  pthread_mutex_lock(&lock);
  while (!holds(condition, signal->value, other))
    if (limit == UINT64_MAX ? pthread_cond_wait(&changed, &lock)
                            : pthread_cond_timedwait(&changed, &lock, &soon))
      break;
  hsa_signal_value_t value = signal->value;
  pthread_mutex_unlock(&lock);
  last_is_over = holds(condition, value, other);
  return value;
}

void signal_wait_for_zero(hsa_signal_t signal) {
  if (signal.handle)
    hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
                              HSA_WAIT_STATE_BLOCKED);
}

struct watch {
  hsa_signal_t signal;
  hsa_signal_condition_t condition;
  hsa_signal_value_t other;
  hsa_amd_signal_handler handler;
  void *argument;
};

static void *keep_watch(void *argument) {
  struct watch *watch = argument;
  while (watch->handler(hsa_signal_wait_scacquire(watch->signal, watch->condition, watch->other,
                                                  UINT64_MAX, HSA_WAIT_STATE_BLOCKED),
                        watch->argument))
    ;
  free(watch);
  return NULL;
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t condition,
                                          hsa_signal_value_t other, hsa_amd_signal_handler handler,
                                          void *argument) {
  ENTER;
  struct watch *watch = zeroed(sizeof *watch);
  *watch = (struct watch){signal, condition, other, handler, argument};
  start_thread(keep_watch, watch);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t handle,
                                                 hsa_amd_profiling_dispatch_time_t *time) {
  ENTER;
  struct signal *signal = signal_of(handle);
  REQUIRE(is_gpu(agent) && signal->value == 0 && signal->end, INVALID_SIGNAL);
  *time = (hsa_amd_profiling_dispatch_time_t){signal->start, signal->end};
  return HSA_STATUS_SUCCESS;
}
