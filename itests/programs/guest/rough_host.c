// Offloading survives what daemons, profilers and test harnesses do to their own process.
// RUN: timers
// RUN: empty_environment
// HOST-RUN: jumps_out_of_kernels
// HOST-RUN: forks_during_start
// HOST-RUN: closes_descriptors => 0 gantry: error: omp_target_free: ignoring .*
#include "check.h"
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>

static volatile long ticks;
static sigjmp_buf recover;

static void tick(int signal) { ticks += signal == SIGALRM; }

static void escape(int signal) { siglongjmp(recover, signal); }

static void *fork_repeatedly(void *unused) {
  for (int round = 0, status; round < 30; round++, usleep(10000)) {
    if (!fork())
      exit(7);
    wait(&status);
    WANT(status, 7 << 8);
  }
  return unused;
}

int main(int argc, char **argv) {
  if (SCENARIO("timers")) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    WANT(churn() && ticks > 10, 1);
    alarm(0);
  } else if (SCENARIO("empty_environment")) {
    clearenv();
  } else if (SCENARIO("jumps_out_of_kernels")) {
    signal(SIGSEGV, escape);
    for (volatile long address = 8; address < 28; address++)
      if (!sigsetjmp(recover, 1)) {
#pragma omp target
        *(volatile char *)address = 1;
      }
  } else if (SCENARIO("forks_during_start")) {
    pthread_t thread;
    pthread_create(&thread, NULL, fork_repeatedly, NULL);
    offload(100000);
    pthread_join(thread, NULL);
  } else {
    offload(1);
    closefrom(3);
    while (open("/dev/zero", O_RDONLY) % 900 > 0)
      ;
    omp_set_default_device(2);
    omp_target_free((void *)64, 2);
  }
  return verdict_of(churn() && offload(1));
}
