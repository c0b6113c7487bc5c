// LLVM's extensions for CUDA's style: bare kernels, and shared memory that the launch sizes.
// GPU-ONLY
#include "check.h"
#include <ompx.h>

void *llvm_omp_target_dynamic_shared_alloc(void);

static void reverse(int shared_bytes) {
  enum { GROUPS = 3, THREADS = 64 };
  int cells[GROUPS][THREADS];
#pragma omp target teams ompx_bare num_teams(1, GROUPS) thread_limit(THREADS)                      \
    ompx_dyn_cgroup_mem(shared_bytes) map(from : cells)
  {
    int *end = (int *)((char *)llvm_omp_target_dynamic_shared_alloc() + shared_bytes),
        thread = ompx_thread_id(0);
    end[-1 - thread] = thread + ompx_block_id(1) * ompx_grid_dim(1);
    ompx_sync_block_acq_rel();
    cells[ompx_block_id(1)][thread] = end[thread - ompx_block_dim(0)];
  }
  for (int group = 0; group < GROUPS; group++)
    for (int thread = 0; thread < THREADS; thread++)
      WANT(cells[group][thread], THREADS - 1 - thread + group * GROUPS);
}

int main(void) {
  reverse(256);
  reverse(60 << 10); // More than NVIDIA gives a kernel that has not asked.
  return verdict();
}
