// Devices and mappings are usable from static constructors and static destructors.
#include "check.h"

struct Ledger {
  int *sums = new int[4]{1, 2, 3, 4};
  Ledger() {
    int *p = sums;
#pragma omp target enter data map(to : p[0 : 4])
  }
  ~Ledger() {
    int *p = sums, host = 1;
#pragma omp target map(present, alloc : p[0 : 4]) map(from : host)
    {
      host = omp_is_initial_device();
      p[3] *= 10;
    }
#pragma omp target exit data map(from : p[0 : 4])
    WANT(host, 0);
    WANT(p[3], 90);
    _exit(verdict());
  }
} ledger;

int main() {
  int *p = ledger.sums;
#pragma omp target map(present, alloc : p[0 : 4])
  p[3] += 5;
  return 3; // the destructor decides the exit status
}
