// NVIDIA's intrinsics, and the functions that its driver links into every image.
#include "inside.h"
#include <string.h>

#define REGISTER(name, value)                                                                      \
  INTRINSIC(uint32_t, "nvvm.read.ptx.sreg." #name, read_##name, void) { return value; }
#define AXIS(name, axis, value)                                                                    \
  INTRINSIC(uint32_t, "nvvm.read.ptx.sreg." #name "." #axis, read_##name##_##axis, void) {         \
    return value;                                                                                  \
  }
#define AXES(name, values)                                                                         \
  AXIS(name, x, values[0]) AXIS(name, y, values[1]) AXIS(name, z, values[2])

AXES(tid, running->position)
AXES(ntid, running_launch->threads)
AXES(ctaid, running->group->position)
AXES(nctaid, running_launch->groups)
REGISTER(laneid, lane())
REGISTER(warpsize, running_launch->lanes)

INTRINSIC(uint32_t, "nvvm.reflect", reflect, const char *name) {
  return strcmp(name, "__CUDA_ARCH") == 0 ? 900 : 0;
}

INTRINSIC(void, "nvvm.barrier.cta.sync.aligned.all", aligned_barrier, uint32_t number) {
  meet_group(number, CALL_SITE);
}
INTRINSIC(void, "nvvm.barrier.cta.sync.all", any_barrier, uint32_t number) {
  meet_group(number, NULL);
}
INTRINSIC(void, "nvvm.barrier.cta.sync.count", counted_barrier, uint32_t number, uint32_t threads) {
  meet_some(number, threads);
}
INTRINSIC(bool, "nvvm.isspacep.local", is_local, const void *address) {
  return is_on_own_stack(address);
}
INTRINSIC(void, "nvvm.bar.warp.sync", warp_barrier, uint32_t lanes) { meet_lanes(lanes, 0); }
INTRINSIC(void, "nvvm.membar.cta", group_fence, void) { fiber_tick(); }
INTRINSIC(void, "nvvm.membar.gl", device_fence, void) { fiber_tick(); }
INTRINSIC(void, "nvvm.exit", exit_thread, void) { fiber_end(); }

INTRINSIC(uint32_t, "nvvm.activemask", active_mask, void) {
  converge(0);
  return running->met;
}

INTRINSIC(uint32_t, "nvvm.shfl.sync.idx.i32", shuffle, uint32_t lanes, uint32_t value,
          uint32_t source, uint32_t control) {
  uint32_t section = control >> 8 & 31;
  meet_lanes(lanes, value);
  source = (lane() & section) | (source & 31 & ~section);
  if ((lanes & ~running->met) >> source & 1) {
    complain("%s shuffles from a lane that has exited", running_launch->kernel->name);
    fiber_fault(MISUSED);
  }
  return gathered_from(source);
}

INTRINSIC(uint32_t, "nvvm.vote.ballot.sync", ballot, uint32_t lanes, uint8_t vote) {
  meet_lanes(lanes, vote & 1);
  return gathered_ballot();
}

// PTX has `atom` only for global and shared memory. The back end replaces the simpler operations
// where it sees that they are on the stack, and a twin cannot tell where it does.
INTRINSIC(void, "nvvm.before.exchange", before_exchange, const void *address) {
  if (is_on_own_stack(address)) {
    complain("%s has a compare-and-swap on its stack", running_launch->kernel->name);
    fiber_fault(MISUSED);
  }
}

INTRINSIC(void *, "nvvm.malloc", device_malloc, size_t bytes) {
  return memory_allocate(RANGE_DEVICE, bytes ?: 1, 16, NULL);
}

INTRINSIC(void, "nvvm.free", device_free, void *block) {
  if (block)
    memory_remove(block);
  access_start();
}
