// Threads that offload and end leave nothing behind, and one that is cancelled ends cleanly.
#include "check.h"
#include <limits.h>
#include <pthread.h>

static void *work(void *unused) { return (void *)(long)(offload(3) && !unused); }

static pthread_key_t key;

static void offload_in_last_round(void *round) {
  if ((long)round < PTHREAD_DESTRUCTOR_ITERATIONS)
    pthread_setspecific(key, (char *)round + 1);
  else
    WANT(offload(3), 1);
}

static void *work_while_ending(void *unused) {
  return (void *)(long)(pthread_setspecific(key, (void *)1) == 0 && !unused);
}

static void *work_until_cancelled(void *unused) {
  for (;; pthread_testcancel())
    offload(10);
  return unused;
}

static long mapped_regions(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  long lines = 0;
  for (int next; (next = getc(maps)) != EOF;)
    lines += next == '\n';
  fclose(maps);
  return lines;
}

int main(void) {
  pthread_t thread;
  void *result;
  long before = 0;
  WANT(offload(1), 1);
  pthread_key_create(&key, offload_in_last_round);
  for (int round = 0; round < 2000; round++) {
    before = round == 100 ? mapped_regions() : before;
    pthread_create(&thread, NULL, round % 2 ? work_while_ending : work, NULL);
    pthread_join(thread, &result);
    WANT(result, 1);
  }
  WANT(mapped_regions() < before + 100, 1);
  pthread_create(&thread, NULL, work_until_cancelled, NULL);
  usleep(20000);
  pthread_cancel(thread);
  pthread_join(thread, &result);
  WANT(result, PTHREAD_CANCELED);
  return verdict_of(offload(1));
}
