// A kernel whose lanes work together.
#include <gantry/kernel.h>
#include <gpuintrin.h>

GANTRY_KERNEL void exchange(unsigned *values) {
  unsigned own = values[__gpu_thread_id_x()];
  values[__gpu_thread_id_x()] =
      __gpu_shuffle_idx_u32(-1, 0, own, __gpu_num_lanes()) + __gpu_ballot(-1, own > 1);
}
