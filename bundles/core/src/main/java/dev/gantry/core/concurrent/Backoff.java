package dev.gantry.core.concurrent;

import java.util.concurrent.locks.LockSupport;

/** How a thread waits for something that nobody signals: spin, then yield, then sleep. */
public final class Backoff {
  private static final int SPINS = 200;
  private static final int YIELDS = SPINS + 50;
  private static final int LAST = YIELDS + 50;
  private static final long SLEEP_STEP_NANOS = 20_000;

  private Backoff() {}

  /** Pauses once, and returns the number to pass next time. Start with 0. */
  @SuppressWarnings("ThreadPriorityCheck") // The thread that we wait for may need this core.
  public static int pause(int attempt) {
    if (attempt < SPINS) {
      Thread.onSpinWait();
    } else if (attempt < YIELDS) {
      Thread.yield();
    } else {
      LockSupport.parkNanos(SLEEP_STEP_NANOS * (attempt - YIELDS + 1));
    }
    return Math.min(attempt + 1, LAST);
  }
}
