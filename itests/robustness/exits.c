// exits SEED MICROSECONDS: offloads from several threads, and one of them exits within that time.
#include "check.h"
#include <pthread.h>

enum { THREADS = 4, STATUS = 7 };

static unsigned exiting_thread, idle_threads, delay;

static void *work(void *number) {
  if ((uintptr_t)number == exiting_thread) {
    usleep(delay);
    exit(STATUS);
  }
  static char shared[1 << 16];
  for (long round = 0; !(idle_threads >> (uintptr_t)number & 1); round++) {
    long value = round;
#pragma omp target map(value) map(to : shared)
    value += 1 + shared[round % sizeof shared];
    if (value != round + 1)
      abort();
  }
  for (;;)
    pause();
}

int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  exiting_thread = rand() % THREADS;
  idle_threads = rand() & rand();
  delay = rand() % atoi(argv[argc - 1]);
  pthread_t thread;
  for (uintptr_t number = 1; number < THREADS; number++)
    pthread_create(&thread, NULL, work, (void *)number);
  work(0);
}
