// LLVM's extensions for code in CUDA's style: <ompx.h>, and memory that the launch gives a team.
#include "runtime.h"

extern _Alignas(16) char __gpu_local __gantry_dynamic_shared[];

void *llvm_omp_target_dynamic_shared_alloc(void) { return (char *)__gantry_dynamic_shared; }
void *llvm_omp_get_dynamic_shared(void) { return (char *)__gantry_dynamic_shared; }

int ompx_thread_id(int axis) { return __gpu_thread_id(axis); }
int ompx_block_dim(int axis) { return __gpu_num_threads(axis); }
int ompx_block_id(int axis) { return __gpu_block_id(axis); }
int ompx_grid_dim(int axis) { return __gpu_num_blocks(axis); }

void ompx_sync_block(int ordering UNUSED) { aligned_barrier(); }
void ompx_sync_block_acq_rel(void) { aligned_barrier(); }
void ompx_sync_block_divergent(int ordering UNUSED) { unaligned_barrier(); }

uint64_t ompx_ballot_sync(uint64_t lanes, int predicate) { return __gpu_ballot(lanes, predicate); }

// A lane whose source is beyond its section of the warp keeps its own value.
#define DEFINE_SHUFFLE(suffix, type, kind)                                                         \
  type ompx_shfl_down_sync_##suffix(uint64_t lanes, type value, unsigned distance, int width) {    \
    uint32_t lane = __gpu_lane_id();                                                               \
    uint32_t source = lane % width + distance < (uint32_t)width ? lane + distance : lane;          \
    return __gpu_shuffle_idx_##kind(lanes, source, value, __gpu_num_lanes());                      \
  }

DEFINE_SHUFFLE(i, int, u32)
DEFINE_SHUFFLE(l, long, u64)
DEFINE_SHUFFLE(f, float, f32)
DEFINE_SHUFFLE(d, double, f64)
