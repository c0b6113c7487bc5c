// Threads go on offloading, to their own default devices, after the exit has shut libomp down.
// RUN: OMP_DEFAULT_DEVICE=1
// LOCAL: it chooses among its own devices.
#include "check.h"
#include <pthread.h>
#include <stdatomic.h>

static atomic_long rounds;
static atomic_int old_threads_device, new_threads_device;

static int device_of_region(void) {
  int device = -1;
#pragma omp target map(from : device)
  device = omp_get_device_num();
  return device;
}

static void *offload_forever(void *unused) {
  omp_set_default_device(2);
  for (;; rounds++)
    old_threads_device = device_of_region();
  return unused;
}

static void *offload_once(void *unused) {
  new_threads_device = device_of_region();
  return unused;
}

static void await_rounds(void) {
  for (long wanted = rounds + 100; rounds < wanted;)
    usleep(1000);
}

static void after_all_destructors(int status, void *unused) {
  pthread_t thread;
  pthread_create(&thread, NULL, offload_once, unused);
  pthread_join(thread, NULL);
  await_rounds();
  WANT(old_threads_device, 2);
  WANT(new_threads_device, 1);
  status = verdict_of(status == 0);
  fflush(stdout);
  _exit(status);
}

__attribute__((destructor)) static void come_back(void) { on_exit(after_all_destructors, NULL); }

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, offload_forever, NULL);
  await_rounds();
}
