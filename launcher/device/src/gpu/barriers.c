// Barriers, and the constructs that choose one thread.
#include "runtime.h"

static uint32_t SHARED warps_arrived;
static uint32_t SHARED barriers_passed;

ALWAYS_INLINE void barriers_start(void) { warps_arrived = barriers_passed = 0; }

// The hardware's barriers count whole warps, and AMD has only the one at which the threads outside
// the region wait. Here one lane waits for each warp, so lanes that run in step do not block it.
NO_INLINE static void partial_barrier(uint32_t threads) {
  uint64_t lanes = low_bits(lanes_among(threads));
  uint32_t warps = divide_up(threads, __gpu_num_lanes());
  group_fence();
  __gpu_sync_lane(lanes);
  if (warps > 1 && __gpu_lane_id() == 0) {
    uint32_t passed = ATOMIC(load_n, &barriers_passed);
    group_fence();
    if (ATOMIC(fetch_add, &warps_arrived, 1) == warps - 1) {
      ATOMIC(store_n, &warps_arrived, 0);
      group_fence();
      ATOMIC(store_n, &barriers_passed, passed + 1);
    }
    while (ATOMIC(load_n, &barriers_passed) == passed)
      __gpu_thread_suspend();
    group_fence();
  }
  __gpu_sync_lane(lanes);
  group_fence();
}

// NVIDIA has further barriers, each for any number of whole warps.
INLINE bool wait_in_hardware(uint32_t threads UNUSED) {
#ifdef __NVPTX__
  enum { REGION_BARRIER = 2 };
  if (threads % __gpu_num_lanes() == 0) {
    __nvvm_barrier_sync_cnt(REGION_BARRIER, threads);
    return true;
  }
#endif
  return false;
}

ALWAYS_INLINE void region_barrier(void) {
  uint32_t threads = !region_threads && is_spmd() ? hardware_threads() : thread_count();
  if (threads == hardware_threads())
    aligned_barrier();
  else if (threads > 1 && !wait_in_hardware(threads))
    partial_barrier(threads);
}

ALWAYS_INLINE void __kmpc_barrier(CALL_SITE) { region_barrier(); }
void __kmpc_barrier_simple_spmd(CALL_SITE) { aligned_barrier(); }
void __kmpc_barrier_simple_generic(CALL_SITE) { unaligned_barrier(); }

// Cancellation is off on a device, as omp_get_cancellation says.
int32_t __kmpc_cancel(CALL_SITE, int32_t kind UNUSED) { return false; }
int32_t __kmpc_cancellationpoint(CALL_SITE, int32_t kind UNUSED) { return false; }
int32_t __kmpc_cancel_barrier(CALL_SITE) {
  region_barrier();
  return false;
}

void __kmpc_flush(const void *location UNUSED) { device_fence(); }

uint64_t __kmpc_warp_active_thread_mask(void) { return __gpu_lane_mask(); }
void __kmpc_syncwarp(uint64_t lanes) { __gpu_sync_lane(lanes); }

int32_t __kmpc_master(CALL_SITE) { return thread_number() == 0; }
int32_t __kmpc_masked(CALL_SITE, int32_t filter) { return thread_number() == (uint32_t)filter; }
int32_t __kmpc_single(CALL_SITE) { return thread_number() == 0; }
void __kmpc_end_master(CALL_SITE) {}
void __kmpc_end_masked(CALL_SITE) {}
void __kmpc_end_single(CALL_SITE) {}
