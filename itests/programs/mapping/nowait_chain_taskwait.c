// Deferred target tasks follow their dependences and are complete when taskwait returns, on every
// encountering thread.
#include "check.h"

int main(void) {
  int wrong = 0, on_host = 0;
#pragma omp parallel num_threads(3) reduction(+ : wrong, on_host)
  for (int round = 0; round < 40; round++) {
    int lane[32], host = 1;
    for (int k = 0; k < 32; k++)
      lane[k] = round;
#pragma omp target enter data map(to : lane) nowait depend(out : lane)
#pragma omp target map(alloc : lane) map(from : host) nowait depend(inout : lane)
    {
      host = omp_is_initial_device();
      for (int k = 0; k < 32; k++)
        lane[k] += k;
    }
#pragma omp target exit data map(from : lane) nowait depend(inout : lane)
#pragma omp taskwait
    on_host += host;
    for (int k = 0; k < 32; k++)
      wrong += lane[k] != round + k;
  }
  WANT(on_host, 0);
  WANT(wrong, 0);
  return verdict();
}
