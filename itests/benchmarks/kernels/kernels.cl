// kernels.c in OpenCL C. PoCL has no reduction of its own, so both sums are the tree.
#define TILE 16

kernel void saxpy(int n, float a, global const float *x, global float *y) {
  long i = get_global_id(0);
  if (i < n)
    y[i] += a * x[i];
}

kernel void tree_sum(int n, global const float *x, global float *sums) {
  local float parts[256];
  long i = get_global_id(0);
  uint own = get_local_id(0);
  parts[own] = i < n ? x[i] : 0;
  for (uint step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < step)
      parts[own] += parts[own + step];
  }
  if (own == 0)
    sums[get_group_id(0)] = parts[0];
}

kernel void matrix_vector(int n, global const float *a, global const float *x, global float *y) {
  long row = get_global_id(0);
  if (row >= n)
    return;
  float total = 0;
  for (int column = 0; column < n; column++)
    total += a[row * n + column] * x[column];
  y[row] = total;
}

kernel void matrix_vector_any_order(int n, global const float *a, global const float *x,
                                    global float *y) {
#pragma clang fp reassociate(on)
  long row = get_global_id(0);
  if (row >= n)
    return;
  float total = 0;
  for (int column = 0; column < n; column++)
    total += a[row * n + column] * x[column];
  y[row] = total;
}

kernel void matrix_product(int n, global const float *a, global const float *b, global float *c) {
  local float left[TILE][TILE], right[TILE][TILE];
  int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float total = 0;
  for (int first = 0; first < n; first += TILE) {
    left[y][x] = a[row * n + first + x];
    right[y][x] = b[(first + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++)
      total += left[y][k] * right[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = total;
}
