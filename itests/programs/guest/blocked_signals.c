// Threads that block every signal can offload, and no thread of the JVM takes a signal from them.
#include "check.h"
#include <signal.h>

int main(void) {
  int ok = offload(1), received = 0;
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
#pragma omp parallel num_threads(3) reduction(&& : ok)
  ok = churn();
  const int signals[] = {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR2, SIGPIPE, SIGRTMAX - 2};
  for (unsigned index = 0; index < sizeof signals / sizeof *signals; index++) {
    kill(getpid(), signals[index]);
    usleep(10000);
    sigwait(&all, &received);
    WANT(received, signals[index]);
  }
  return verdict_of(ok);
}
