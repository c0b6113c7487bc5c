// Two nowait regions run at the same time: each waits for the other.
// HOST-DEVICE: its kernels sleep.
#include "check.h"

int main(void) {
  int arrived = 0, met[2] = {0};
#pragma omp target data map(arrived, met)
  {
    for (int side = 0; side < 2; side++) {
#pragma omp target nowait map(alloc : arrived, met)
      {
        __atomic_fetch_add(&arrived, 1, __ATOMIC_SEQ_CST);
        for (int tries = 0; tries < 20000 && !met[side]; tries++, usleep(1000))
          met[side] = __atomic_load_n(&arrived, __ATOMIC_SEQ_CST) == 2;
      }
    }
#pragma omp taskwait
  }
  WANT(met[0] + met[1], 2);
  return verdict();
}
