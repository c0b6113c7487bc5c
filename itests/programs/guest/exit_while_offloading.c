// exit() keeps its status while other threads or nowait kernels offload, and during start-up.
// RUN: threads
// RUN: nowait
// RUN: starting
// LOCAL: its children offload.
#include "check.h"
#include <pthread.h>
#include <sys/wait.h>

static void *offload_for_ever(void *unused) {
  for (;;)
    offload(1000);
  return unused;
}

static void run_child(int argc, char **argv, int round) {
  pthread_t thread;
  if (!SCENARIO("starting"))
    offload(1);
  for (int started = 0; started < 3; started++) {
    if (SCENARIO("nowait")) {
#pragma omp target nowait
      for (int turn = 0; turn < 20; turn++)
        usleep(1000);
    } else {
      pthread_create(&thread, NULL, offload_for_ever, NULL);
    }
  }
  usleep(round * round * 12500);
  exit(7);
}

int main(int argc, char **argv) {
  for (int round = 0; round < 5; round++) {
    if (!fork())
      run_child(argc, argv, round);
    int status;
    wait(&status);
    WANT(status, 7 << 8);
  }
  return verdict();
}
