package dev.gantry.driver.kit;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for a device where the vendor's own wait will not do. An interrupt does not end it. */
public final class Polling {
  private static final long SPIN_NANOS = 30_000;
  private static final long MAX_SLEEP_NANOS = 1_000_000;

  /** A sleep is this many times shorter than the wait so far. */
  private static final int SLEEP_SHARE = 8;

  private Polling() {}

  /** Returns whether it was done in time. A virtual thread does not hold on to its carrier. */
  public static boolean await(Progress progress, long timeoutNanos) {
    if (blocks(timeoutNanos)) {
      progress.finish();
      return true;
    }
    return until(progress::isDone, timeoutNanos);
  }

  /** Tells whether this thread may use the vendor's own wait. */
  static boolean blocks(long timeoutNanos) {
    return timeoutNanos == Long.MAX_VALUE && !Thread.currentThread().isVirtual();
  }

  /** Returns whether a condition held in time. */
  static boolean until(BooleanSupplier done, long timeoutNanos) {
    long start = System.nanoTime();
    while (!done.getAsBoolean()) {
      long waited = System.nanoTime() - start;
      if (waited >= timeoutNanos) {
        return false;
      }
      pause(waited, timeoutNanos - waited);
    }
    return true;
  }

  private static void pause(long waitedNanos, long leftNanos) {
    if (waitedNanos < SPIN_NANOS) {
      Thread.onSpinWait();
      return;
    }
    boolean interrupted = Thread.interrupted();
    LockSupport.parkNanos(
        Math.min(leftNanos, Math.min(waitedNanos / SLEEP_SHARE, MAX_SLEEP_NANOS)));
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
