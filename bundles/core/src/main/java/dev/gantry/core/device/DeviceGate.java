package dev.gantry.core.device;

import dev.gantry.core.concurrent.Backoff;
import dev.gantry.core.concurrent.Deadline;
import dev.gantry.core.concurrent.Headcount;
import dev.gantry.core.concurrent.WorkUnderWay;
import org.jspecify.annotations.Nullable;

/**
 * The state of one slot, and the count of the calls inside it. A caller counts itself and then
 * reads the state, while a change writes the state and then reads the count, so one of the two
 * always sees the other.
 */
final class DeviceGate {
  private final Headcount inside = new Headcount();
  private volatile SlotState state = SlotState.ACTIVE;

  /** The thread that is changing the device. It passes in every state. */
  private volatile @Nullable Thread changer;

  SlotState state() {
    return state;
  }

  /** The one place where a slot's state changes. The caller holds the lock of driver changes. */
  void moveTo(SlotState next) {
    if (!state.leadsTo(next)) {
      throw new IllegalStateException("a slot cannot go from " + state + " to " + next);
    }
    changer = next == SlotState.ACTIVE ? null : Thread.currentThread();
    state = next;
  }

  /** Makes the thread that left the slot vacant a caller like any other. */
  void endChange() {
    changer = null;
  }

  /** Enters, waiting while the state says so. Returns false if the slot is vacant. */
  boolean enter(SlotState.Errand errand) {
    inside.arrive();
    if (state != SlotState.ACTIVE
        && !awaitAdmission(
            WorkUnderWay.isOnThisThread() ? SlotState.Errand.PART_OF_WORK_UNDER_WAY : errand)) {
      return false;
    }
    WorkUnderWay.begin();
    return true;
  }

  void leave() {
    WorkUnderWay.end();
    inside.leave();
  }

  boolean awaitEmpty(Deadline deadline) {
    return inside.awaitEmpty(deadline);
  }

  /** The caller is counted when it comes, and when this returns true. It waits uncounted. */
  private boolean awaitAdmission(SlotState.Errand errand) {
    while (!state.admits(errand) && !Thread.currentThread().equals(changer)) {
      inside.leave();
      int attempt = 0;
      for (SlotState seen = state; !seen.admits(errand); seen = state) {
        if (seen.isVacant()) {
          return false;
        }
        attempt = Backoff.pause(attempt);
      }
      inside.arrive();
    }
    return true;
  }
}
