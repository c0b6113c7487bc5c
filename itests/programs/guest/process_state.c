// Starting the JVM changes no signal action, mask, limit, descriptor number or errno.
// RUN: JAVA_TOOL_OPTIONS=-Xbogus _JAVA_OPTIONS=-verbose:class
#include "check.h"
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>

struct state {
  sighandler_t handlers[NSIG];
  int blocked[NSIG], next_descriptor, inherited_descriptors;
  struct rlimit limits[RLIM_NLIMITS];
  cpu_set_t cpus;
};

static void observe(struct state *state) {
  sigset_t mask;
  sigprocmask(SIG_BLOCK, NULL, &mask);
  for (int signal = 1; signal < NSIG; signal++) {
    struct sigaction action = {0};
    sigaction(signal, NULL, &action);
    state->handlers[signal] = action.sa_handler;
    state->blocked[signal] = sigismember(&mask, signal);
  }
  for (int resource = 0; resource < RLIM_NLIMITS; resource++)
    getrlimit(resource, &state->limits[resource]);
  close(state->next_descriptor = dup(1));
  for (int descriptor = 0; descriptor < 1024; descriptor++)
    state->inherited_descriptors += fcntl(descriptor, F_GETFD) == 0;
  sched_getaffinity(0, sizeof state->cpus, &state->cpus);
}

int main(void) {
  static struct state before, after;
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){300, 1000});
  sigset_t mask;
  sigemptyset(&mask);
  sigaddset(&mask, SIGUSR2);
  sigaddset(&mask, SIGSEGV);
  sigprocmask(SIG_BLOCK, &mask, NULL);
  omp_get_max_threads();
  observe(&before);
  errno = EXDEV;
  WANT(offload(1), 1);
  WANT(errno, EXDEV);
  observe(&after);
  WANT(memcmp(before.handlers, after.handlers, sizeof before.handlers), 0);
  WANT(memcmp(before.blocked, after.blocked, sizeof before.blocked), 0);
  WANT(memcmp(before.limits, after.limits, sizeof before.limits), 0);
  WANT(CPU_EQUAL(&before.cpus, &after.cpus), 1);
  WANT(after.next_descriptor, before.next_descriptor);
  WANT(after.inherited_descriptors, before.inherited_descriptors);
  return verdict();
}
