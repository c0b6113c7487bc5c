// A SIGSEGV handler installed after the first region sees the program's faults and no others.
#include "check.h"
#include <setjmp.h>
#include <signal.h>

static sigjmp_buf recover;
static volatile sig_atomic_t expecting;

static void on_fault(int signal) {
  if (!expecting)
    _exit(9);
  siglongjmp(recover, signal);
}

int main(void) {
  int ok = offload(1);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault}, NULL);
#pragma omp parallel num_threads(4) reduction(&& : ok)
  for (int round = 0; round < 5; round++) {
    long (*cells)[4] = calloc(20000, sizeof *cells);
    for (int i = 0; i < 20000; i++) {
      long *cell = cells[i];
#pragma omp target enter data map(to : cell[0 : 2])
    }
    for (int i = 0; i < 20000; i++) {
      long *cell = cells[i];
#pragma omp target exit data map(from : cell[0 : 2])
    }
    free(cells);
    ok = ok && offload(2000);
  }
  if (sigsetjmp(recover, 1))
    return verdict_of(ok);
  expecting = 1;
  int *volatile nowhere = NULL;
  return verdict_of(0) + *nowhere;
}
