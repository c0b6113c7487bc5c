package dev.gantry.core.concurrent;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class GateTest {
  @Test
  void shuttingRefusesNewCallsAndWaitsForThoseInside() {
    Gate gate = new Gate();
    assertTrue(gate.tryEnter());
    assertFalse(gate.shut(Duration.ofMillis(5)));
    assertFalse(gate.tryEnter());
    gate.leave();
    assertTrue(gate.shut(Duration.ZERO));
  }
}
