// The vendor's math library is linked in.
// FLAGS: -lm
// GPU-ONLY
#include "check.h"
#include <math.h>

int main(int argc, char **argv) {
  double x = argc + 0.5, results[3];
  (void)argv;
#pragma omp target map(from : results)
  {
    results[0] = sin(x);
    results[1] = sqrt(x);
    results[2] = exp(x);
  }
  return verdict_of(
      fabs(results[0] - sin(x)) + fabs(results[1] - sqrt(x)) + fabs(results[2] - exp(x)) < 1e-12);
}
