// What the client needs of the hardware. On a processor, a warp is one lane.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))

INLINE uint32_t first_lane(uint64_t lanes) { return __builtin_ctzll(lanes); }

#if defined(__NVPTX__) || defined(__AMDGPU__)
#include <gpuintrin.h>
#define ON_GPU 1

INLINE uint32_t warp_lanes(void) { return __gpu_num_lanes(); }
INLINE uint32_t own_lane(void) { return __gpu_lane_id(); }
INLINE uint64_t active_lanes(void) { return __gpu_lane_mask(); }
INLINE void meet(uint64_t lanes) { __gpu_sync_lane(lanes); }
INLINE uint64_t vote(uint64_t lanes, bool yes) { return __gpu_ballot(lanes, yes); }

// By a shuffle, since an AMD wave may run the lanes of several calls in step.
INLINE uint32_t from_first(uint64_t lanes, uint32_t value) {
  return __gpu_shuffle_idx_u32(lanes, first_lane(lanes), value, warp_lanes());
}

// Warps start their search for a port at different places.
INLINE uint32_t first_port_to_try(void) {
  uint32_t warps = (__gpu_num_threads_x() + warp_lanes() - 1) / warp_lanes();
  return __gpu_block_id_x() * warps + __gpu_thread_id_x() / warp_lanes();
}

INLINE void expect_to_write(const char *packets __attribute__((unused))) {}
INLINE void wait_a_moment(uint32_t polls __attribute__((unused))) { __gpu_thread_suspend(); }
#else
#include <sched.h>
#include <time.h>
#define ON_GPU 0

INLINE uint32_t warp_lanes(void) { return 1; }
INLINE uint32_t own_lane(void) { return 0; }
INLINE uint64_t active_lanes(void) { return 1; }
INLINE void meet(uint64_t lanes __attribute__((unused))) {}
INLINE uint64_t vote(uint64_t lanes, bool yes) { return yes ? lanes : 0; }
INLINE uint32_t from_first(uint64_t lanes __attribute__((unused)), uint32_t value) { return value; }
INLINE uint32_t first_port_to_try(void) { return 0; }

// Reading the cache line first would fetch it twice.
INLINE void expect_to_write(const char *packets) { __asm__("prefetchw %0" : : "m"(*packets)); }

// The server may need this core.
INLINE void wait_a_moment(uint32_t polls) {
  enum { SPINS = 200, YIELDS = SPINS + 500, MAX_SLEEP_NANOS = 500000 };
  if (polls < SPINS)
    __builtin_ia32_pause();
  else if (polls < YIELDS)
    sched_yield();
  else if (polls - YIELDS < MAX_SLEEP_NANOS / 1000)
    nanosleep(&(struct timespec){.tv_nsec = (polls - YIELDS) * 1000L}, NULL);
  else
    nanosleep(&(struct timespec){.tv_nsec = MAX_SLEEP_NANOS}, NULL);
}
#endif
