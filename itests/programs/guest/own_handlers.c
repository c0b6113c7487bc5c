// Handlers get the program's faults with their own flags, installed before the JVM or after it.
// RUN: before
// RUN: after
#include "check.h"
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

static sigjmp_buf recover;
static char *page;
static volatile int calls;

static void unprotect(int signal, siginfo_t *info, void *context) {
  calls += signal == SIGSEGV && info->si_addr == page && context;
  mprotect(page, 4096, PROT_READ | PROT_WRITE);
}

static void escape(int signal) { siglongjmp(recover, signal); }

static int overflow(volatile int depth) { return depth < 0 ? 0 : overflow(depth + 1) + depth; }

int main(int argc, char **argv) {
  if (SCENARIO("after"))
    offload(1);
  page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  sigaction(SIGSEGV,
            &(struct sigaction){.sa_sigaction = unprotect, .sa_flags = SA_SIGINFO | SA_RESETHAND},
            NULL);
  signal(SIGFPE, escape);
  int ok = 1;
#pragma omp parallel num_threads(2) reduction(&& : ok)
  ok = churn();
  WANT(calls, 0);
  *(volatile char *)page = 1;
  WANT(calls, 1);
  WANT(signal(SIGSEGV, SIG_DFL), SIG_DFL);

  volatile int zero = 0, seven = 7;
  int caught = sigsetjmp(recover, 1);
  if (!caught)
    zero = seven / zero;
  WANT(caught, SIGFPE);

  sigaltstack(&(stack_t){.ss_sp = malloc(1 << 16), .ss_size = 1 << 16}, NULL);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = escape, .sa_flags = SA_ONSTACK}, NULL);
  if (!(caught = sigsetjmp(recover, 1)))
    overflow(0);
  WANT(caught, SIGSEGV);
  return verdict_of(ok && offload(1));
}
