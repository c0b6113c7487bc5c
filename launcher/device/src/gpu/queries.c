// The omp_* routines that read and set where a thread is and how regions run.
#include "runtime.h"

#define CHANGE_CONTROLS(...)                                                                       \
  do {                                                                                             \
    union controls controls = get_controls();                                                      \
    __VA_ARGS__;                                                                                   \
    set_controls(controls);                                                                        \
  } while (0)

enum { SCHEDULE_STATIC = 1, SCHEDULE_AUTO = 4, BIND_FALSE = 0, NO_PLACE = -1 };
#define SCHEDULE_MONOTONIC 0x80000000u

// Always inlined, or the optimiser would merge a call in an inlined region with one outside it.
ALWAYS_INLINE int omp_get_thread_num(void) { return thread_number(); }
ALWAYS_INLINE int omp_get_num_threads(void) { return thread_count(); }
ALWAYS_INLINE int omp_get_level(void) { return parallel_level(); }
ALWAYS_INLINE int omp_get_active_level(void) { return region_threads > 1; }
ALWAYS_INLINE int omp_in_parallel(void) { return region_threads > 1; }
ALWAYS_INLINE int omp_get_thread_limit(void) { return thread_limit(); }

ALWAYS_INLINE int omp_get_team_size(int level) {
  return (uint32_t)level > parallel_level() ? -1 : level == 1 ? (int)region_threads : 1;
}

ALWAYS_INLINE int omp_get_ancestor_thread_num(int level) {
  int size = omp_get_team_size(level);
  return size < 0 ? -1 : size > 1 ? (int)hardware_thread() : 0;
}

int omp_get_team_num(void) { return team_number(); }
int omp_get_num_teams(void) { return team_count(); }
int omp_get_teams_thread_limit(void) { return thread_limit(); }
int omp_get_num_procs(void) { return hardware_threads(); }

// The most teams that a construct without a clause gets. Under another runtime it stays 0.
__attribute__((used, visibility("protected"))) uint64_t __gantry_max_teams;

int omp_get_max_teams(void) { return __gantry_max_teams ?: team_count(); }

int omp_get_max_threads(void) { return get_controls().threads ?: thread_limit(); }

void omp_set_num_threads(int threads) {
  if (threads > 0)
    CHANGE_CONTROLS(controls.threads = smaller(threads, MAX_THREADS));
}

int omp_get_dynamic(void) { return get_controls().dynamic; }
void omp_set_dynamic(int dynamic) { CHANGE_CONTROLS(controls.dynamic = dynamic != 0); }

int omp_get_supported_active_levels(void) { return 1; }
int omp_get_max_active_levels(void) { return !get_controls().serial; }
int omp_get_nested(void) { return false; }

void omp_set_max_active_levels(int levels) {
  if (levels >= 0)
    CHANGE_CONTROLS(controls.serial = levels == 0);
}

void omp_set_nested(int nested) {
  if (nested)
    omp_set_max_active_levels(omp_get_supported_active_levels());
}

void omp_get_schedule(uint32_t *kind, int *chunk) {
  union controls controls = get_controls();
  *kind = (controls.schedule ?: SCHEDULE_STATIC) | (controls.monotonic ? SCHEDULE_MONOTONIC : 0);
  *chunk = controls.chunk;
}

void omp_set_schedule(uint32_t kind, int chunk) {
  uint32_t plain = kind & ~SCHEDULE_MONOTONIC;
  if (plain >= SCHEDULE_STATIC && plain <= SCHEDULE_AUTO)
    CHANGE_CONTROLS(controls.schedule = plain, controls.monotonic = plain != kind,
                    controls.chunk = chunk < 1 ? 0 : chunk);
}

int omp_get_cancellation(void) { return false; }
int omp_get_max_task_priority(void) { return 0; }

// A GPU has no places.
int omp_get_proc_bind(void) { return BIND_FALSE; }
int omp_get_num_places(void) { return 0; }
int omp_get_place_num(void) { return NO_PLACE; }
int omp_get_place_num_procs(int place UNUSED) { return 0; }
int omp_get_partition_num_places(void) { return 0; }
void omp_get_place_proc_ids(int place UNUSED, int *ids UNUSED) {}
void omp_get_partition_place_nums(int *places UNUSED) {}

int omp_is_initial_device(void) { return false; }
int omp_get_device_num(void) { return __omp_rtl_device_environment.device_number; }
int omp_get_default_device(void) { return omp_get_device_num(); }
int omp_get_num_devices(void) { return __omp_rtl_device_environment.device_count; }
int omp_get_initial_device(void) { return omp_get_num_devices(); }

double omp_get_wtick(void) { return 1.0 / __omp_rtl_device_environment.clock_frequency; }
double omp_get_wtime(void) { return __builtin_readsteadycounter() * omp_get_wtick(); }
