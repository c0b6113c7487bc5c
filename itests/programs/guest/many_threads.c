// Threads that offload and end leave nothing behind, and one that is cancelled ends cleanly.
#include "check.h"
#include <pthread.h>

static void *work(void *unused) { return (void *)(long)(offload(3) && !unused); }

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
  for (int round = 0; round < 2000; round++) {
    before = round == 100 ? mapped_regions() : before;
    pthread_create(&thread, NULL, work, NULL);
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
