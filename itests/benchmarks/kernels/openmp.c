// The work of kernels.c as one would write it for a processor, in C with OpenMP.
#include "work.h"

static float *x, *y, *out, total;
static int outputs;

static void saxpy(void) {
#pragma omp parallel for simd
  for (int i = 0; i < COUNT; i++)
    out[i] += 2 * x[i];
}

static void sum(void) {
  float all = 0;
#pragma omp parallel for simd reduction(+ : all)
  for (int i = 0; i < COUNT; i++)
    all += x[i];
  total = all;
}

static void matrix_vector(void) {
#pragma omp parallel for
  for (int row = 0; row < VECTOR_SIDE; row++) {
    float own = 0;
    for (int column = 0; column < VECTOR_SIDE; column++)
      own += x[row * VECTOR_SIDE + column] * y[column];
    out[row] = own;
  }
}

static void matrix_vector_any_order(void) {
#pragma omp parallel for
  for (int row = 0; row < VECTOR_SIDE; row++) {
    float own = 0;
#pragma omp simd reduction(+ : own)
    for (int column = 0; column < VECTOR_SIDE; column++)
      own += x[row * VECTOR_SIDE + column] * y[column];
    out[row] = own;
  }
}

static void matrix_product(void) {
  enum { N = PRODUCT_SIDE };
#pragma omp parallel for
  for (int row = 0; row < N; row++) {
    float *own = out + row * N;
    for (int column = 0; column < N; column++)
      own[column] = 0;
    for (int k = 0; k < N; k++)
#pragma omp simd
      for (int column = 0; column < N; column++)
        own[column] += x[row * N + k] * y[k * N + column];
  }
}

static double of_outputs(void) { return total_of(out, outputs); }
static double of_sum(void) { return total; }

int main(void) {
  x = data(7), y = data(5), out = data(3);
  outputs = COUNT;
  measure("saxpy", saxpy, of_outputs);
  measure("sum", sum, of_sum);
  measure("tree-sum", sum, of_sum);
  outputs = VECTOR_SIDE;
  measure("matrix-vector", matrix_vector, of_outputs);
  measure("matrix-vector-any", matrix_vector_any_order, of_outputs);
  outputs = PRODUCT_SIDE * PRODUCT_SIDE;
  measure("matrix-product", matrix_product, of_outputs);
}
