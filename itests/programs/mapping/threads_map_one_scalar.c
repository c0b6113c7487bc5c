// Map entry and exit are atomic, so threads that map one scalar and update it atomically lose no
// update.
#include "check.h"

int main(void) {
  long total = 0;
  int on_host = 0;
#pragma omp parallel num_threads(6) reduction(+ : on_host)
  {
#pragma omp for
    for (int turn = 0; turn < 12000; turn++) {
      int host = 1;
#pragma omp target map(tofrom : total) map(from : host)
      {
        host = omp_is_initial_device();
#pragma omp atomic
        total += 3;
      }
      on_host += host;
    }
  }
  WANT(on_host, 0);
  WANT(total, 36000);
  return verdict();
}
