// The kernels that one would write in CUDA, for beside_cuda.c to compare with.
#include <gpuintrin.h>

enum { SUM_THREADS = 256 };

__gpu_kernel void nothing(void) {}

__gpu_kernel void triad(double *a, const double *b, const double *c, int count) {
  int index = __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
  if (index < count)
    a[index] = b[index] + 3 * c[index];
}

static double __gpu_local partial[SUM_THREADS] __attribute__((loader_uninitialized));

__gpu_kernel void sum(const double *a, double *total, int count) {
  int thread = __gpu_thread_id_x();
  double own = 0;
  for (int index = __gpu_block_id_x() * SUM_THREADS + thread; index < count;
       index += __gpu_num_blocks_x() * SUM_THREADS)
    own += a[index];
  partial[thread] = own;
  for (int half = SUM_THREADS / 2; half > 0; half /= 2) {
    __gpu_sync_threads();
    if (thread < half)
      partial[thread] += partial[thread + half];
  }
  if (thread == 0)
    __atomic_fetch_add(total, partial[0], __ATOMIC_RELAXED);
}
