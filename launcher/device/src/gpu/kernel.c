// How a kernel starts and ends, and what the compiler asks of the hardware.
#include "runtime.h"

struct kernel_environment {
  uint8_t uses_our_state_machine, may_nest, mode;
  int32_t min_threads, max_threads, min_teams, max_teams, reduction_record_bytes;
};

enum { RUN_USER_CODE = -1, NO_WORK = INT32_MAX };

uint8_t SHARED team_mode;
bool SHARED team_may_nest;
uint32_t SHARED region_threads;
struct launch_environment *SHARED team_launch;
uint64_t SHARED team_controls;
bool SHARED some_have_own_controls;
bool SHARED has_team_variables;
bool SHARED asked_for_default_chunk;
uint8_t SHARED thread_nesting[MAX_THREADS];
uint64_t SHARED thread_controls[MAX_THREADS];

INLINE void start_team(enum mode mode, bool may_nest, struct launch_environment *launch) {
  team_mode = mode;
  team_may_nest = may_nest;
  region_threads = 0;
  team_launch = launch;
  team_controls = 0;
  some_have_own_controls = false;
  has_team_variables = false;
  asked_for_default_chunk = false;
  barriers_start();
  heap_start();
}

// A worker gets its number, with which it enters a state machine that the optimiser wrote, or ends.
ALWAYS_INLINE int32_t __kmpc_target_init(const struct kernel_environment *kernel,
                                         struct launch_environment *launch) {
  enum mode mode = kernel->mode & MODE_GUARDED_SPMD;
  launch = kernel->reduction_record_bytes ? launch : NULL;
  thread_nesting[hardware_thread()] = 0;
  if (mode != MODE_GENERIC) {
    start_team(mode, kernel->may_nest, launch);
    aligned_barrier();
    return RUN_USER_CODE;
  }
  if (hardware_thread() == ((hardware_threads() - 1) & -__gpu_num_lanes())) {
    start_team(mode, kernel->may_nest, launch);
    workers_start();
    return RUN_USER_CODE;
  }
  if (hardware_thread() >= worker_count())
    return NO_WORK;
  if (kernel->uses_our_state_machine)
    serve_regions();
  return hardware_thread();
}

ALWAYS_INLINE void __kmpc_target_deinit(void) {
  if (!is_spmd())
    workers_stop();
}

int8_t __kmpc_is_spmd_exec_mode(void) { return is_spmd(); }
int32_t __kmpc_global_thread_num(const void *location UNUSED) { return thread_number(); }
uint16_t __kmpc_parallel_level(CALL_SITE) { return parallel_level(); }

int32_t __kmpc_get_hardware_num_blocks(void) { return team_count(); }
int32_t __kmpc_get_warp_size(void) { return __gpu_num_lanes(); }

// The optimiser asks this before each side effect that it leaves to thread 0, and has a barrier
// only after it. Without one here, a slow thread reads the new value where it should have read the
// old.
int32_t __kmpc_get_hardware_thread_id_in_block(void) {
  if (team_mode == MODE_GUARDED_SPMD && !region_threads)
    unaligned_barrier();
  return hardware_thread();
}

// Before the distribute loop of an SPMD kernel, clang asks this only if no chunk was given.
int32_t __kmpc_get_hardware_num_threads_in_block(void) {
  asked_for_default_chunk = true;
  return hardware_threads();
}

// The launch has settled these.
void __kmpc_push_num_teams(CALL_SITE, int32_t teams UNUSED, int32_t threads UNUSED) {}
void __kmpc_push_num_teams_51(CALL_SITE, int32_t fewest UNUSED, int32_t most UNUSED,
                              int32_t threads UNUSED) {}
void __kmpc_push_proc_bind(CALL_SITE, int32_t policy UNUSED) {}
