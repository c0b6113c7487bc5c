#include <gantry/kernel.h>

GANTRY_KERNEL void saxpy(int n, float a, const float *x, float *y) {
  long i = gantry_index(0);
  if (i < n)
    y[i] += a * x[i];
}
