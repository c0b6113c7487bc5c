// Reductions over a warp, a team and all teams. The compiler supplies the functions that move and
// combine a thread's list of values; the thread that gets 1 back applies the result.
#include "runtime.h"

typedef void (*shuffle_fn)(void *list, int16_t lane, int16_t distance, int16_t algorithm);
// Gives thread n the list of warp n's first lane. It has barriers in it.
typedef void (*gather_fn)(void *list, int32_t warps);
typedef void (*record_fn)(void *records, int32_t index, void *list);

// The algorithm in which the lanes below the distance combine, and the others take over.
enum { FIRST_LANES = 1 };

// The threads that reduce together: a region's, or outside one all that run the team's code alike.
INLINE uint32_t crew_size(void) {
  return !region_threads && team_mode == MODE_SPMD ? hardware_threads() : thread_count();
}

ALWAYS_INLINE int32_t __kmpc_shuffle_int32(int32_t value, int16_t distance, int16_t width UNUSED) {
  uint32_t lanes = lanes_among(crew_size()),
           source = smaller(__gpu_lane_id() + distance, lanes - 1);
  return __gpu_shuffle_idx_u32(low_bits(lanes), source, value, __gpu_num_lanes());
}

ALWAYS_INLINE int64_t __kmpc_shuffle_int64(int64_t value, int16_t distance, int16_t width) {
  uint32_t low = __kmpc_shuffle_int32(value, distance, width);
  return (uint64_t)__kmpc_shuffle_int32(value >> 32, distance, width) << 32 | low;
}

// Every lane of the crew in this warp calls this. Lanes from `values` on have nothing to add.
INLINE void reduce_lanes(void *list, uint32_t values, shuffle_fn shuffle) {
  for (; values > 1; values -= values / 2)
    shuffle(list, __gpu_lane_id(), values / 2, FIRST_LANES);
}

// The whole crew calls this. Thread 0 gets the combination of the first `values` threads' lists.
INLINE void reduce_crew(void *list, uint32_t values, shuffle_fn shuffle, gather_fn gather) {
  if (values == 1)
    return;
  if ((hardware_thread() & -__gpu_num_lanes()) < values)
    reduce_lanes(list, lanes_among(values), shuffle);
  uint32_t warps = divide_up(values, __gpu_num_lanes());
  if (warps == 1)
    return;
  gather(list, warps);
  if (hardware_thread() < __gpu_num_lanes())
    reduce_lanes(list, warps, shuffle);
}

ALWAYS_INLINE int32_t __kmpc_nvptx_parallel_reduce_nowait_v2(const void *location UNUSED,
                                                             uint64_t list_bytes UNUSED, void *list,
                                                             shuffle_fn shuffle, gather_fn gather) {
  reduce_crew(list, thread_count(), shuffle, gather);
  return thread_number() == 0;
}

void *__kmpc_reduction_get_fixed_buffer(void) { return team_launch->reduction_records; }

// Tells the host that a kernel leaves its launch environment ready for the next launch.
__attribute__((used, visibility("protected"))) const bool __gantry_resets_counters = true;

// Counts a team whose record is written. The last one sets the count back to 0.
INLINE bool is_last_to_finish(uint32_t *teams_done) {
  device_fence();
  if (ATOMIC(fetch_add, teams_done, 1) != team_count() - 1)
    return false;
  device_fence();
  ATOMIC(store_n, teams_done, 0);
  return true;
}

// Leaves a team's list in a record, and tells whether it was the last to do so. With more teams
// than records they take turns in the order of arrival, so a team waits only for ones that are
// running.
INLINE bool deposit(void *list, void *records, uint32_t capacity, record_fn store,
                    record_fn add_to_record) {
  struct launch_environment *launch = team_launch;
  uint32_t turn =
      team_count() <= capacity ? team_number() : ATOMIC(fetch_add, &launch->teams_arrived, 1);
  if (turn < capacity) {
    store(records, turn, list);
  } else {
    while (ATOMIC(load_n, &launch->teams_done) < turn - turn % capacity)
      __gpu_thread_suspend();
    device_fence();
    add_to_record(records, turn % capacity, list);
  }
  if (!is_last_to_finish(&launch->teams_done))
    return false;
  ATOMIC(store_n, &launch->teams_arrived, 0);
  return true;
}

static bool SHARED is_last_team;

// The threads that reduce for their team. The first of them has the team's list.
struct crew {
  uint32_t size, member;
};

INLINE struct crew join_crew(void) {
  uint32_t size = crew_size();
  return (struct crew){size, is_spmd() || size > 1 ? hardware_thread() : 0};
}

// Tells the crew what its first member has found.
INLINE bool share_verdict(struct crew crew, bool last) {
  if (crew.size == 1)
    return last;
  if (crew.member == 0)
    is_last_team = last;
  region_barrier();
  return is_last_team;
}

// The last team's crew calls this. Its first member gets the combination of all records.
INLINE void reduce_records(struct crew crew, void *list, void *records, uint32_t filled,
                           shuffle_fn shuffle, gather_fn gather, record_fn load,
                           record_fn add_to_list) {
  device_fence();
  if (crew.member < filled)
    load(records, crew.member, list);
  for (uint32_t index = crew.member + crew.size; index < filled; index += crew.size)
    add_to_list(records, index, list);
  reduce_crew(list, smaller(crew.size, filled), shuffle, gather);
}

ALWAYS_INLINE int32_t __kmpc_nvptx_teams_reduce_nowait_v2(const void *location UNUSED,
                                                          void *records, uint32_t capacity,
                                                          uint64_t list_bytes UNUSED, void *list,
                                                          shuffle_fn shuffle, gather_fn gather,
                                                          record_fn store, record_fn add_to_record,
                                                          record_fn load, record_fn add_to_list) {
  struct crew crew = join_crew();
  if (crew.member >= crew.size || team_count() == 1)
    return crew.member == 0;
  if (!share_verdict(crew,
                     crew.member == 0 && deposit(list, records, capacity, store, add_to_record)))
    return false;
  reduce_records(crew, list, records, smaller(team_count(), capacity), shuffle, gather, load,
                 add_to_list);
  return crew.member == 0;
}

// From clang 23, each team has a record of its own, and the launch environment starts so.
struct launch_environment_23 {
  void *reduction_records, *group_memory_fallback;
  uint32_t teams_done;
};

ALWAYS_INLINE int32_t __kmpc_gpu_xteam_reduce_nowait(const void *location UNUSED, void *list,
                                                     shuffle_fn shuffle, gather_fn gather,
                                                     record_fn store, record_fn load,
                                                     record_fn add_to_list) {
  struct crew crew = join_crew();
  if (crew.member >= crew.size || team_count() == 1)
    return crew.member == 0;
  struct launch_environment_23 *launch = (struct launch_environment_23 *)team_launch;
  if (crew.member == 0)
    store(launch->reduction_records, team_number(), list);
  if (!share_verdict(crew, crew.member == 0 && is_last_to_finish(&launch->teams_done)))
    return false;
  reduce_records(crew, list, launch->reduction_records, team_count(), shuffle, gather, load,
                 add_to_list);
  return crew.member == 0;
}
