// A program without OpenMP, as an interpreter is, loads a library whose constructor offloads. The
// loader's lock is then held while the JVM starts, and libc's sigaction comes before ours.
// LIB: -DAS_LIBRARY
// PLAIN
#ifdef AS_LIBRARY
#include "check.h"

int constructed_on_device;

__attribute__((constructor)) static void construct(void) { constructed_on_device = offload(10); }

int work(void) {
  int ok = 1;
#pragma omp parallel num_threads(3) reduction(&& : ok)
  ok = churn();
  return ok;
}
#else
#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static sigjmp_buf recover;
static volatile int expecting;

static void on_fault(int signal) {
  if (!expecting)
    _exit(9);
  siglongjmp(recover, signal);
}

int main(int argc, char **argv) {
  char path[4096];
  snprintf(path, sizeof path, "%s.so", argv[argc - 1]);
  void *library = dlopen(path, RTLD_NOW);
  int (*work)(void) = (int (*)(void))dlsym(library, "work");
  signal(SIGSEGV, SIG_IGN);
  int ok = *(int *)dlsym(library, "constructed_on_device") && work();
  // As a library that is loaded later would: straight to libc.
  ((typeof(&signal))dlsym(RTLD_NEXT, "signal"))(SIGSEGV, on_fault);
  usleep(20000);
  ok = ok && work();
  if (!sigsetjmp(recover, 1)) {
    expecting = 1;
    return *(volatile int *)8;
  }
  puts(ok ? "PASS" : "FAIL");
  return !ok;
}
#endif
