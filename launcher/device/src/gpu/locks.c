// Critical sections and locks.
#include "runtime.h"

// omp_lock_t and omp_nest_lock_t have room for this.
struct lock {
  uint32_t owner, depth;
};

enum { UNOWNED = 0 };

// Distinct among the teams that run at one time.
INLINE uint32_t self(void) { return (team_number() * MAX_THREADS + hardware_thread()) | 1u << 31; }

// No other thread reaches a lock on this one's stack, and NVIDIA has no atomics there.
INLINE bool is_on_stack(uint32_t *owner) { return __gpu_is_ptr_private(owner); }

INLINE uint32_t owner_of(uint32_t *owner) {
  return is_on_stack(owner) ? *owner : ATOMIC(load_n, owner);
}

INLINE bool try_lock(uint32_t *owner, uint32_t *found) {
  KEEP_KERNEL_GENERIC();
  if (is_on_stack(owner)) {
    *found = *owner;
    *owner = self();
    return *found == UNOWNED;
  }
  *found = UNOWNED;
  if (!COMPARE_AND_SWAP(owner, found, self()))
    return false;
  device_fence();
  return true;
}

// An AMD wave runs its lanes in step, so a holder in it cannot go on while this lane waits.
INLINE bool can_never_release(uint32_t owner) {
#ifdef __AMDGPU__
  return owner / __gpu_num_lanes() == self() / __gpu_num_lanes();
#else
  return owner == self();
#endif
}

INLINE void lock(uint32_t *owner) {
  for (uint32_t found; !try_lock(owner, &found); __gpu_thread_suspend())
    if (can_never_release(found))
      fail(FAILURE_LOCK_DEADLOCK, found != self());
}

INLINE void unlock(uint32_t *owner) {
  if (is_on_stack(owner)) {
    *owner = UNOWNED;
    return;
  }
  device_fence();
  ATOMIC(store_n, owner, UNOWNED);
}

// clang lets the lanes of a warp come here one at a time.
void __kmpc_critical(CALL_SITE, uint32_t *name) { lock(name); }
void __kmpc_critical_with_hint(CALL_SITE, uint32_t *name, int32_t hint UNUSED) { lock(name); }
void __kmpc_end_critical(CALL_SITE, uint32_t *name) { unlock(name); }

void omp_init_lock(struct lock *it) { *it = (struct lock){UNOWNED, 0}; }
void omp_init_lock_with_hint(struct lock *it, int hint UNUSED) { omp_init_lock(it); }
void omp_destroy_lock(struct lock *it UNUSED) {}
void omp_set_lock(struct lock *it) { lock(&it->owner); }
void omp_unset_lock(struct lock *it) { unlock(&it->owner); }

int omp_test_lock(struct lock *it) {
  uint32_t found;
  return try_lock(&it->owner, &found);
}

void omp_init_nest_lock(struct lock *it) { omp_init_lock(it); }
void omp_init_nest_lock_with_hint(struct lock *it, int hint UNUSED) { omp_init_lock(it); }
void omp_destroy_nest_lock(struct lock *it UNUSED) {}

void omp_set_nest_lock(struct lock *it) {
  if (owner_of(&it->owner) != self())
    lock(&it->owner);
  it->depth++;
}

void omp_unset_nest_lock(struct lock *it) {
  if (--it->depth == 0)
    unlock(&it->owner);
}

int omp_test_nest_lock(struct lock *it) {
  uint32_t found;
  return try_lock(&it->owner, &found) || found == self() ? ++it->depth : 0;
}
