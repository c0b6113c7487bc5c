// A to entry from a mapper is honoured when an alloc entry of the same construct created the
// storage first.
#include "check.h"

struct span {
  int *first;
};
#pragma omp declare mapper(deep : struct span s) map(s.first, s.first[0 : 8])

int main(void) {
  int numbers[8] = {3, 1, 4, 1, 5, 9, 2, 6}, host = 1, sum = 0;
  struct span s = {numbers};
#pragma omp target enter data map(alloc : numbers) map(mapper(deep), to : s)
#pragma omp target map(present, alloc : numbers) map(from : host) map(tofrom : sum)
  {
    host = omp_is_initial_device();
    for (int k = 0; k < 8; k++)
      sum += numbers[k];
  }
  WANT(host, 0);
  WANT(sum, 31);
  return verdict();
}
