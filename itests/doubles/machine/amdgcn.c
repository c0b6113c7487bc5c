// AMD's intrinsics. A wave's operations name no lanes: they take those that come to the same place.
#include "inside.h"

#define AXIS(name, label, axis, value)                                                             \
  INTRINSIC(uint32_t, "amdgcn." label ".id." #axis, name##_##axis, void) { return value; }
#define AXES(name, label, values)                                                                  \
  AXIS(name, label, x, values[0]) AXIS(name, label, y, values[1]) AXIS(name, label, z, values[2])

AXES(item, "workitem", running->position)
AXES(group, "workgroup", running->group->position)

INTRINSIC(uint32_t, "amdgcn.wavefrontsize", wave_size, void) { return running_launch->lanes; }
INTRINSIC(bool, "amdgcn.is.private", is_private, const void *address) {
  return is_on_own_stack(address);
}
INTRINSIC(const void *, "amdgcn.dispatch.ptr", dispatch_packet, void) {
  return running_launch->packet;
}

INTRINSIC(const void *, "amdgcn.implicitarg.ptr", hidden_arguments, void) {
  return (const char *)running_launch->arguments +
         __builtin_align_up(running_launch->kernel->argument_bytes, 8);
}

static uint32_t count_below(uint64_t lanes) {
  return __builtin_popcountll(lanes & ((UINT64_C(1) << lane()) - 1));
}

INTRINSIC(uint32_t, "amdgcn.mbcnt.lo", count_low, uint32_t lanes, uint32_t base) {
  return base + count_below(lanes);
}
INTRINSIC(uint32_t, "amdgcn.mbcnt.hi", count_high, uint32_t lanes, uint32_t base) {
  return base + count_below((uint64_t)lanes << 32);
}

INTRINSIC(void, "amdgcn.s.barrier", group_barrier, void) { meet_group(0, CALL_SITE); }
INTRINSIC(void, "amdgcn.wave.barrier", wave_barrier, void) { converge(0); }
INTRINSIC(void, "amdgcn.endpgm", end_program, void) { fiber_end(); }

// The rest of the wave waits for a lane that sleeps.
INTRINSIC(void, "amdgcn.s.sleep", sleep_briefly, void) { fiber_yield(); }

INTRINSIC(uint64_t, "amdgcn.ballot.i64", wave_ballot, uint8_t vote) {
  converge(vote & 1);
  return gathered_ballot();
}

INTRINSIC(uint32_t, "amdgcn.ballot.i32", narrow_ballot, uint8_t vote) {
  converge(vote & 1);
  return gathered_ballot();
}

INTRINSIC(uint32_t, "amdgcn.ds.bpermute", permute, uint32_t byte_index, uint32_t value) {
  converge(value);
  return gathered_from(byte_index / 4 % running_launch->lanes);
}

INTRINSIC(uint32_t, "amdgcn.readfirstlane.i32", first_lane, uint32_t value) {
  converge(value);
  return gathered_from(__builtin_ctzll(running->met));
}
