package dev.gantry.measurements;

import dev.gantry.core.concurrent.Gate;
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
    id = {"-1, 0", "-1, -1"},
    expect = Expect.ACCEPTABLE,
    desc = "The call was refused")
@Outcome(
    id = {"2, 0"},
    expect = Expect.ACCEPTABLE,
    desc = "The call came after the swap")
@Outcome(expect = Expect.FORBIDDEN, desc = "A call was inside during the swap")
@State
public class GateStress {
  private final Gate gate = new Gate();
  private int first;
  private int second;
  private int calls;

  @Actor
  public void call(II_Result result) {
    result.r1 = -1;
    if (gate.tryEnter()) {
      result.r1 = first + second;
      calls++;
      gate.leave();
    }
  }

  @Actor
  public void swap(II_Result result) {
    result.r2 = -1;
    if (gate.shut(Duration.ZERO)) {
      result.r2 = calls;
      first = 1;
      second = 1;
    }
    gate.open();
  }
}
