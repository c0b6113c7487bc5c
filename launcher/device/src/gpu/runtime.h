// The OpenMP runtime for GPUs. A team is a group of hardware threads, in one of two modes:
//
// - SPMD: every thread runs the code outside parallel regions, and all get the same results.
// - Generic: one thread runs that code, in a warp of its own, and hands regions to the others.
//
// The outermost parallel region gets the team's threads. A nested one runs on its own thread.
#pragma once

#include "../environment.h"
#include "../one_thread.h"
#include <gpuintrin.h>
#include <stdbool.h>
#include <stddef.h>

#define SHARED __gpu_local __attribute__((loader_uninitialized))
#define INLINE static inline __attribute__((always_inline))
#define ALWAYS_INLINE __attribute__((always_inline))
#define NO_INLINE __attribute__((noinline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define UNUSED __attribute__((unused))
// What most of the compiler's calls start with: a source position and the thread's number.
#define CALL_SITE const void *location UNUSED, int32_t caller UNUSED

enum { MAX_THREADS = 1024 };

enum mode {
  MODE_GENERIC = 1,
  MODE_SPMD = 2,
  // The optimiser has made a generic kernel SPMD, by leaving its side effects to thread 0.
  MODE_GUARDED_SPMD = 3,
};

struct launch_environment {
  uint32_t teams_arrived, teams_done;
  void *reduction_records;
};

// The internal control variables of a task. Zero is the default of each.
union controls {
  uint64_t word;
  struct {
    int32_t chunk;
    uint32_t threads : 11, schedule : 3, monotonic : 1, dynamic : 1, serial : 1, final : 1;
    uint32_t allocator : 6;
    uint32_t task_level : 8; // One more than the level at which an explicit task runs.
  };
};

// The team's state is in separate variables, so that the optimiser drops each that a program does
// not need. In SPMD mode every thread writes the same values, and so needs no barrier to read them.
extern uint8_t __gpu_local team_mode;
extern bool __gpu_local team_may_nest;
extern uint32_t __gpu_local region_threads; // 0 outside the outermost parallel region.
extern struct launch_environment *__gpu_local team_launch; // Null if the teams reduce nothing.
extern uint64_t __gpu_local team_controls;
extern bool __gpu_local some_have_own_controls;
extern bool __gpu_local has_team_variables;
extern bool __gpu_local asked_for_default_chunk;

// For each thread: how many nested regions it is in, and whether its controls differ from the
// team's.
enum { NESTING_DEPTH = 0x7F, NESTING_OWN_CONTROLS = 0x80 };
extern uint8_t __gpu_local thread_nesting[MAX_THREADS];
extern uint64_t __gpu_local thread_controls[MAX_THREADS];

INLINE uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }
INLINE uint64_t divide_up(uint64_t count, uint64_t by) { return count ? (count - 1) / by + 1 : 0; }

INLINE uint32_t hardware_thread(void) { return __gpu_thread_id_x(); }
INLINE uint32_t hardware_threads(void) { return __gpu_num_threads_x(); }
INLINE uint32_t team_number(void) { return __gpu_block_id_x(); }
INLINE uint32_t team_count(void) { return __gpu_num_blocks_x(); }
INLINE bool is_spmd(void) { return team_mode != MODE_GENERIC; }

// How many threads a generic team has besides the warp of its main thread.
INLINE uint32_t worker_count(void) {
  return hardware_threads() > __gpu_num_lanes() ? hardware_threads() - __gpu_num_lanes() : 0;
}

INLINE uint32_t thread_limit(void) { return is_spmd() ? hardware_threads() : worker_count() ?: 1; }

INLINE uint32_t nested_depth(void) {
  return team_may_nest ? thread_nesting[hardware_thread()] & NESTING_DEPTH : 0;
}

INLINE uint32_t parallel_level(void) { return region_threads ? 1 + nested_depth() : 0; }
INLINE uint32_t thread_count(void) { return parallel_level() == 1 ? region_threads : 1; }
INLINE uint32_t thread_number(void) { return thread_count() > 1 ? hardware_thread() : 0; }

INLINE bool has_own_controls(void) {
  return some_have_own_controls && (thread_nesting[hardware_thread()] & NESTING_OWN_CONTROLS);
}

INLINE union controls get_controls(void) {
  return (union controls){has_own_controls() ? thread_controls[hardware_thread()] : team_controls};
}

INLINE void set_controls(union controls controls) {
  if (!region_threads) {
    team_controls = controls.word;
    return;
  }
  some_have_own_controls = true;
  thread_nesting[hardware_thread()] |= NESTING_OWN_CONTROLS;
  thread_controls[hardware_thread()] = controls.word;
}

// How many of the first `threads` threads are in this thread's warp.
INLINE uint32_t lanes_among(uint32_t threads) {
  return smaller(threads - (hardware_thread() & -__gpu_num_lanes()), __gpu_num_lanes());
}

INLINE uint64_t low_bits(uint32_t count) { return UINT64_MAX >> (64 - count); }

// clang gives every portable fence the system's scope on NVIDIA, which is far slower.
#ifdef __NVPTX__
INLINE void group_fence(void) { __nvvm_membar_cta(); }
INLINE void device_fence(void) { __nvvm_membar_gl(); }
#else
INLINE void group_fence(void) {
  __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_WRKGRP);
}
INLINE void device_fence(void) {
  __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_DEVICE);
}
#endif

// These order nothing by themselves: a fence beside them does, in the same way on every back end.
#define ATOMIC(operation, ...)                                                                     \
  __scoped_atomic_##operation(__VA_ARGS__, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#define COMPARE_AND_SWAP(address, expected, value)                                                 \
  ATOMIC(compare_exchange_n, address, expected, value, false, __ATOMIC_RELAXED)

// All threads of the group have to reach this same call.
INLINE void aligned_barrier(void) {
#ifdef __AMDGPU__
  group_fence();
#endif
  __gpu_sync_threads();
}

// All threads of the group that have not ended have to reach some call of this.
INLINE void unaligned_barrier(void) {
#ifdef __NVPTX__
  __nvvm_barrier_sync(1);
#else
  aligned_barrier();
#endif
}

// barriers.c
void barriers_start(void);
// Waits for the threads of the current parallel region.
void region_barrier(void);

// heap.c
void heap_start(void);
// Returns memory that the team's other threads can use, or fails the kernel.
void *heap_allocate(uint64_t bytes);
// Returns memory that outlives the team, or null.
void *heap_try_allocate_global(uint64_t bytes);
void heap_release(void *block, uint64_t bytes);
bool heap_holds(const void *address);

// parallel.c
void serve_regions(void);
void workers_start(void);
void workers_stop(void);

// host_link.c. DeviceRuntime.java has the text of each failure.
enum failure {
  FAILURE_HEAP_EXHAUSTED = 1,
  FAILURE_TOO_MANY_ARGUMENTS,
  FAILURE_TOO_FEW_THREADS,
  FAILURE_NESTED_TOO_DEEP,
  FAILURE_LOCK_DEADLOCK,
  FAILURE_ERROR_DIRECTIVE,
  FAILURE_IN_WORDS,
};

struct failure_report {
  uint64_t failure, detail;
  char words[112]; // `detail` is their length.
};

// Gantry's host fills this in. Under another runtime it stays zero.
struct host_link {
  volatile struct failure_report *report; // Host memory, which can be read after a fault.
  char *heap;
  uint64_t heap_bytes;
};

extern __attribute__((visibility("protected"))) struct host_link __gantry_host_link;
_Noreturn void fail(enum failure failure, uint64_t detail);
