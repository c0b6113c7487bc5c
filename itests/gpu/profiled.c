// A region that calls into another source, where a static function has a branch to count.
#include "check.h"

void start(int *value);
int walk(const int *value, int index);

int main(void) {
  int sum = 0;
#pragma omp target map(sum)
  {
    int value;
    start(&value);
#pragma omp parallel for reduction(+ : sum)
    for (int index = 0; index < 1000; index++)
      sum += walk(&value, index);
  }
  WANT(sum, 750 * 77 + 250 * 4);
  return verdict();
}
