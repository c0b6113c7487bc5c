// Where threads wait for each other: the group's barriers, and the operations of a warp. A thread
// that has ended counts as having arrived everywhere.
#include "inside.h"

#define FOR_LANES(other, warp) for (struct fiber *other = (warp).first; other < (warp).end; other++)

struct warp {
  struct fiber *first, *end;
};

static struct warp warp_of(struct fiber *fiber) {
  uint32_t first = fiber->index - fiber->index % running_launch->lanes,
           end = first + running_launch->lanes;
  struct group *group = fiber->group;
  return (struct warp){&group->fibers[first],
                       &group->fibers[end < group->threads ? end : group->threads]};
}

static uint64_t bit(struct warp warp, const struct fiber *fiber) {
  return UINT64_C(1) << (fiber - warp.first);
}

static void release_lanes(struct warp warp, uint64_t lanes) {
  uint64_t operands[MAX_LANES];
  FOR_LANES(fiber, warp)
  operands[fiber - warp.first] = fiber->offered;
  FOR_LANES(fiber, warp)
  if (lanes & bit(warp, fiber)) {
    __builtin_memcpy(fiber->gathered, operands, (warp.end - warp.first) * sizeof *operands);
    fiber->met = lanes;
    fiber_wake(fiber);
  }
}

static void review_mask(struct warp warp, uint64_t lanes) {
  uint64_t arrived = 0;
  FOR_LANES(fiber, warp) {
    if (!(lanes & bit(warp, fiber)) || fiber->state == ENDED)
      continue;
    if (fiber->state != AT_WARP || fiber->awaited != lanes)
      return;
    arrived |= bit(warp, fiber);
  }
  release_lanes(warp, arrived);
}

// Orders places as the source does: by the outermost call in which they differ.
static int compare_places(const struct place *one, const struct place *other) {
  for (uint32_t left = one->depth, right = other->depth; left-- && right--;)
    if (one->calls[left] != other->calls[right])
      return one->calls[left] < other->calls[right] ? -1 : 1;
  return 0;
}

// Once no lane can get further by itself, those at the earliest place go on, and may catch up.
static void review_convergence(struct warp warp) {
  const struct place *earliest = NULL;
  FOR_LANES(fiber, warp) {
    if (fiber->state == RUNNABLE && !fiber->spinning)
      return;
    if (fiber->state == CONVERGING && (!earliest || compare_places(&fiber->place, earliest) < 0))
      earliest = &fiber->place;
  }
  uint64_t lanes = 0;
  FOR_LANES(fiber, warp)
  if (fiber->state == CONVERGING && compare_places(&fiber->place, earliest) == 0)
    lanes |= bit(warp, fiber);
  if (lanes)
    release_lanes(warp, lanes);
}

static void review_barrier(struct group *group) {
  if (!group->alive || group->at_barrier < group->alive)
    return;
  const struct fiber *previous = NULL;
  for (struct fiber *fiber = group->fibers; fiber < group->fibers + group->threads; fiber++) {
    if (fiber->state == ENDED)
      continue;
    if (previous && previous->awaited != fiber->awaited)
      return;
    if (previous && previous->site != fiber->site && warp_of(fiber).first <= previous) {
      complain("the lanes of one warp are at different aligned barriers in %s",
               running_launch->kernel->name);
      fiber_fault(MISUSED);
    }
    previous = fiber;
  }
  group->at_barrier = 0;
  for (struct fiber *fiber = group->fibers; fiber < group->fibers + group->threads; fiber++)
    if (fiber->state == AT_BARRIER)
      fiber_wake(fiber);
}

void meetings_review(struct fiber *changed) {
  struct warp warp = warp_of(changed);
  if (changed->state == AT_WARP)
    review_mask(warp, changed->awaited);
  if (changed->state == ENDED)
    FOR_LANES(fiber, warp)
  if (fiber->state == AT_WARP)
    review_mask(warp, fiber->awaited);
  review_convergence(warp);
  review_barrier(changed->group);
}

void meet_group(uint32_t barrier, const void *aligned_site) {
  running->awaited = barrier;
  running->site = aligned_site;
  running->group->at_barrier++;
  fiber_block(AT_BARRIER);
}

void meet_some(uint32_t barrier, uint32_t threads) {
  struct group *group = running->group;
  if (threads % running_launch->lanes != 0) {
    complain("a barrier of %s counts %u threads, which are no whole warps",
             running_launch->kernel->name, threads);
    fiber_fault(MISUSED);
  }
  running->awaited = (uint64_t)barrier << 32 | threads;
  if (++group->at_counted_barrier < threads)
    return fiber_block(AT_COUNTED_BARRIER);
  for (struct fiber *fiber = group->fibers; fiber < group->fibers + group->threads; fiber++)
    if (fiber->state == AT_COUNTED_BARRIER && fiber->awaited == running->awaited)
      fiber_wake(fiber);
  group->at_counted_barrier = 0;
  fiber_yield();
}

void meet_lanes(uint64_t lanes, uint64_t operand) {
  if (!(lanes >> lane() & 1)) {
    complain("lane %u is not in its own mask in %s", lane(), running_launch->kernel->name);
    fiber_fault(MISUSED);
  }
  running->awaited = lanes;
  running->offered = operand;
  fiber_block(AT_WARP);
}

void converge(uint64_t operand) {
  struct place *place = &running->place;
  place->depth = 0;
  for (void *const *frame = __builtin_frame_address(0);
       frame != running->first_frame && place->depth < sizeof place->calls / sizeof *place->calls;
       frame = frame[0])
    place->calls[place->depth++] = frame[1];
  running->offered = operand;
  fiber_block(CONVERGING);
}

uint64_t gathered_from(uint32_t source) {
  return running->met >> source & 1 ? running->gathered[source] : UINT64_C(0xBAD0BAD0BAD0BAD0);
}

uint64_t gathered_ballot(void) {
  uint64_t votes = 0;
  for (uint32_t source = 0; source < running_launch->lanes; source++)
    votes |= (running->met >> source & running->gathered[source] & 1) << source;
  return votes;
}

void spin(void) {
  running->spinning = true;
  review_convergence(warp_of(running));
  fiber_yield();
}
