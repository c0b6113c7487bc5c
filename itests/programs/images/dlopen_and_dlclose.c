// A library gets fresh device globals each time it is opened, also while other threads offload.
// LIB: -DAS_LIBRARY
#include "check.h"

#ifdef AS_LIBRARY
int ticket = 100;
#pragma omp declare target enter(ticket)

int next_ticket(void) {
  int value = -1;
#pragma omp target map(from : value)
  value = omp_is_initial_device() ? -1 : ++ticket;
  return value;
}
#else
#include <dlfcn.h>
#include <pthread.h>

static _Atomic int done;

static void *keep_offloading(void *unused) {
  while (!done)
    WANT(offload(10), 1);
  return unused;
}

int main(int argc, char **argv) {
  char path[4096];
  snprintf(path, sizeof path, "%s.so", argv[argc - 1]);
  WANT(offload(1), 1);
  pthread_t thread;
  pthread_create(&thread, NULL, keep_offloading, NULL);
  for (int round = 0; round < 100; round++) {
    void *library = dlopen(path, RTLD_NOW), *ticket = dlsym(library, "ticket");
    int (*next_ticket)(void) = (int (*)(void))dlsym(library, "next_ticket");
    if (round % 3 != 2) {
      WANT(next_ticket(), 101);
      WANT(next_ticket(), 102);
      WANT(omp_target_is_present(ticket, 0), 1);
    }
    dlclose(library);
    if (round % 3 != 2)
      WANT(omp_target_is_present(ticket, 0), 0);
  }
  done = 1;
  pthread_join(thread, NULL);
  return verdict();
}
#endif
