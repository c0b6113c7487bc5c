// Another thread can use what a region has mapped while its kernel still runs, and the region then
// copies back only what it is the last to hold.
// LOCAL: its kernel reads pinned memory.
#include "check.h"
#include <pthread.h>
#include <sched.h>

void *llvm_omp_target_alloc_host(size_t, int);

enum { STARTED, MAY_END };

static volatile int *flags;
static int table = 7, kept = 1, returned = 1;

static void *use_meanwhile(void *unused) {
  while (!flags[STARTED])
    sched_yield();
  table = 0;
#pragma omp target update from(table)
#pragma omp target enter data map(alloc : kept)
#pragma omp target update from(returned)
  flags[MAY_END] = 1;
  return unused;
}

int main(void) {
  volatile int *signals = flags = llvm_omp_target_alloc_host(2 * sizeof *flags, 0);
  flags[STARTED] = flags[MAY_END] = 0;
  pthread_t other;
  pthread_create(&other, NULL, use_meanwhile, NULL);
#pragma omp target map(to : table) map(kept, returned) is_device_ptr(signals)
  {
    __atomic_store_n(&signals[STARTED], 1, __ATOMIC_SEQ_CST);
    while (!__atomic_load_n(&signals[MAY_END], __ATOMIC_SEQ_CST))
      ;
    kept += table;
    returned += table;
  }
  pthread_join(other, NULL);
  WANT(table, 7);
  WANT(returned, 8);
  WANT(kept, 1);
#pragma omp target exit data map(from : kept)
  WANT(kept, 8);
  return verdict();
}
