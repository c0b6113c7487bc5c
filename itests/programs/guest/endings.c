// However the program ends, it ends as it would with no JVM.
// RUN: last_thread => 0
// RUN: from_thread => 42
// HOST-RUN: from_kernel => 43
// RUN: quick => 44
// RUN: terminated => 143
#include "check.h"
#include <pthread.h>
#include <signal.h>

static void *outlive_main(void *unused) {
  usleep(100000);
  verdict_of(offload(10));
  return unused;
}

static void *exit_42(void *unused) { exit(41 + offload(1) + (unused != NULL)); }

int main(int argc, char **argv) {
  pthread_t thread;
  offload(1);
  if (SCENARIO("last_thread")) {
    pthread_create(&thread, NULL, outlive_main, NULL);
    pthread_exit(NULL);
  } else if (SCENARIO("from_thread")) {
    pthread_create(&thread, NULL, exit_42, NULL);
    pthread_join(thread, NULL);
  } else if (SCENARIO("from_kernel")) {
#pragma omp target
    exit(43);
  } else if (SCENARIO("quick")) {
    _exit(44);
  }
  kill(getpid(), SIGTERM);
  pause();
}
