package dev.gantry.core.device;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.core.concurrent.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class DeviceGateTest {
  private final DeviceGate gate = new DeviceGate();

  @Test
  void aVacantSlotCannotBeQuiesced() {
    gate.moveTo(SlotState.LOST);
    assertThrows(IllegalStateException.class, () -> gate.moveTo(SlotState.SETTLING));
    assertEquals(SlotState.LOST, gate.state());
  }

  @Test
  void aCallThatWaitsAtAShutGateFailsWhenTheSlotCloses() {
    for (SlotState next : List.of(SlotState.SETTLING, SlotState.EMPTYING, SlotState.SHUT)) {
      gate.moveTo(next);
    }
    CompletableFuture<Boolean> entered =
        CompletableFuture.supplyAsync(
            () -> gate.enter(SlotState.Errand.NEW_CALL), Thread::startVirtualThread);
    gate.moveTo(SlotState.CLOSED);
    assertFalse(entered.join());
    assertTrue(gate.awaitEmpty(Deadline.after(Duration.ZERO)));
  }

  @Test
  void theThreadThatLostTheSlotPassesOnlyUntilItHasCleanedUp() {
    gate.moveTo(SlotState.LOST);
    assertTrue(gate.enter(SlotState.Errand.NEW_CALL));
    gate.leave();
    gate.endChange();
    assertFalse(gate.enter(SlotState.Errand.NEW_CALL));
  }
}
