// Makes a kernel's fault end a worker at once and by its own signal, which tells the container what
// has happened. The JVM would write a report, and then abort.
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

// HotSpot exports this for handlers that stand in front of its own. It returns 0 for a fault that
// is not one of the JVM's.
static int (*offer_to_jvm)(int number, siginfo_t *info, void *context, int abort_if_not_its_own);

static void on_fault(int number, siginfo_t *info, void *context) {
  if (offer_to_jvm(number, info, context, 0))
    return;
  signal(number, SIG_DFL);
  raise(number);
}

__attribute__((visibility("default"))) void gantry_worker_prepare(void) {
  // A dump would fill in all of the shared memory, for each crash.
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  // A worker is always killed, so it never gets to flush.
  setvbuf(stdout, NULL, _IONBF, 0);
  offer_to_jvm = (typeof(offer_to_jvm))dlsym(RTLD_DEFAULT, "JVM_handle_linux_signal");
  const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
  for (unsigned index = 0; offer_to_jvm && index < sizeof faults / sizeof *faults; index++) {
    struct sigaction action;
    sigaction(faults[index], NULL, &action);
    action.sa_sigaction = on_fault;
    sigaction(faults[index], &action, NULL);
  }
}
