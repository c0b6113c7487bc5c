package dev.gantry.core.device;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.concurrent.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/**
 * Brings devices to rest: it stops new work, waits for the queues, and only then shuts the gates.
 * All of a driver's devices take each step together, since one's work may need another.
 */
final class Quiescence {
  /** How long the last look at a device may take. It is at rest unless work has slipped in. */
  private static final Duration LAST_LOOK = Duration.ofMillis(20);

  private Quiescence() {}

  /** Leaves the slots shut, empty and idle, or throws. In either case the caller resumes them. */
  static void reach(List<DeviceSlot> slots, Duration limit) {
    Deadline deadline = Deadline.after(limit);
    while (true) {
      moveAll(slots, SlotState.SETTLING);
      require(slots, slot -> slot.awaitIdleQueues(deadline), limit);
      moveAll(slots, SlotState.EMPTYING);
      require(slots, slot -> slot.gate.awaitEmpty(deadline), limit);
      moveAll(slots, SlotState.SHUT);
      // A call that was already inside may have queued more.
      Predicate<DeviceSlot> atRest = slot -> slot.awaitRest(Deadline.after(LAST_LOOK));
      if (deadline.hasPassed()) {
        require(slots, atRest, limit);
        return;
      }
      if (slots.stream().allMatch(atRest)) {
        return;
      }
    }
  }

  private static void moveAll(List<DeviceSlot> slots, SlotState next) {
    slots.forEach(slot -> slot.gate.moveTo(next));
  }

  private static void require(List<DeviceSlot> slots, Predicate<DeviceSlot> done, Duration limit) {
    for (DeviceSlot slot : slots) {
      if (!done.test(slot)) {
        throw new OffloadException(
            ErrorCode.INVALID_ARGUMENT,
            slot.info().uid() + " is still at work after " + limit.toSeconds() + " seconds");
      }
    }
  }
}
