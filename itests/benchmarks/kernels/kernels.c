// The kernels of itests/bin/kernels, as one would write them for a GPU. kernels.cl has the same.
#include <gantry/kernel.h>

enum { TILE = 16 };

GANTRY_KERNEL void saxpy(int n, float a, const float *x, float *y) {
  long i = gantry_index(0);
  if (i < n)
    y[i] += a * x[i];
}

GANTRY_KERNEL void sum(int n, const float *x, float *sums) {
  long i = gantry_index(0);
  float total = gantry_group_sum(i < n ? x[i] : 0);
  if (gantry_thread(0) == 0)
    sums[gantry_group(0)] = total;
}

GANTRY_KERNEL void tree_sum(int n, const float *x, float *sums) {
  GANTRY_SHARED float parts[256];
  long i = gantry_index(0);
  unsigned own = gantry_thread(0);
  parts[own] = i < n ? x[i] : 0;
  for (unsigned half = gantry_threads(0) / 2; half > 0; half /= 2) {
    gantry_barrier();
    if (own < half)
      parts[own] += parts[own + half];
  }
  if (own == 0)
    sums[gantry_group(0)] = parts[0];
}

GANTRY_KERNEL void matrix_vector(int n, const float *a, const float *x, float *y) {
  long row = gantry_index(0);
  if (row >= n)
    return;
  float total = 0;
  for (int column = 0; column < n; column++)
    total += a[row * n + column] * x[column];
  y[row] = total;
}

GANTRY_KERNEL void matrix_vector_any_order(int n, const float *a, const float *x, float *y) {
#pragma clang fp reassociate(on)
  long row = gantry_index(0);
  if (row >= n)
    return;
  float total = 0;
  for (int column = 0; column < n; column++)
    total += a[row * n + column] * x[column];
  y[row] = total;
}

// n is a multiple of the tile.
GANTRY_KERNEL void matrix_product(int n, const float *a, const float *b, float *c) {
  GANTRY_SHARED float left[TILE][TILE], right[TILE][TILE];
  int x = gantry_thread(0), y = gantry_thread(1), column = gantry_index(0), row = gantry_index(1);
  float total = 0;
  for (int first = 0; first < n; first += TILE) {
    left[y][x] = a[row * n + first + x];
    right[y][x] = b[(first + y) * n + column];
    gantry_barrier();
    for (int k = 0; k < TILE; k++)
      total += left[y][k] * right[k][x];
    gantry_barrier();
  }
  c[row * n + column] = total;
}

GANTRY_KERNEL void nothing(void) {}
