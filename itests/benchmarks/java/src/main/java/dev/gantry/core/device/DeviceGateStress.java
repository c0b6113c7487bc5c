package dev.gantry.core.device;

import dev.gantry.core.concurrent.Deadline;
import java.time.Duration;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/**
 * A call sees the device whole before a swap or whole after it, and the swap sees a finished call's
 * writes.
 */
@JCStressTest
@Outcome(
    id = {"0, 1", "0, -1"},
    expect = Expect.ACCEPTABLE,
    desc = "The call came first")
@Outcome(
    id = {"2, 0"},
    expect = Expect.ACCEPTABLE,
    desc = "The call came after the swap")
@Outcome(expect = Expect.FORBIDDEN, desc = "A call was inside during the swap")
@State
public class DeviceGateStress {
  private final DeviceGate gate = new DeviceGate();
  private int first;
  private int second;
  private int calls;

  @Actor
  public void call(II_Result result) {
    result.r1 = -1;
    if (gate.enter(SlotState.Errand.NEW_CALL)) {
      result.r1 = first + second;
      calls++;
      gate.leave();
    }
  }

  @Actor
  public void swap(II_Result result) {
    result.r2 = -1;
    gate.moveTo(SlotState.SETTLING);
    gate.moveTo(SlotState.EMPTYING);
    gate.moveTo(SlotState.SHUT);
    if (gate.awaitEmpty(Deadline.after(Duration.ZERO))) {
      result.r2 = calls;
      first = 1;
      second = 1;
    }
    gate.moveTo(SlotState.ACTIVE);
  }
}
