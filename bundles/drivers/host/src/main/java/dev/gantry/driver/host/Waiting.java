package dev.gantry.driver.host;

import java.util.concurrent.locks.LockSupport;

/** One step of waiting for another thread, which unparks the waiter when it is done. */
final class Waiting {
  /** About what parking and being woken costs. */
  private static final long SPIN_NANOS = 30_000;

  private static final long YIELD_AFTER_NANOS = 500;

  private Waiting() {}

  /** Spins once and returns true, unless it is time to park. */
  @SuppressWarnings("ThreadPriorityCheck") // The thread that we wait for may need this core.
  static boolean spin(long startNanos) {
    long waited = System.nanoTime() - startNanos;
    if (waited >= SPIN_NANOS || Thread.currentThread().isVirtual()) {
      return false;
    }
    if (waited < YIELD_AFTER_NANOS) {
      Thread.onSpinWait();
    } else {
      Thread.yield();
    }
    return true;
  }

  /** An interrupt does not end the wait, as memory is in use; it stays set for the caller. */
  static void spinOrPark(long startNanos, long limitNanos) {
    if (spin(startNanos)) {
      return;
    }
    boolean interrupted = Thread.interrupted();
    LockSupport.parkNanos(limitNanos);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
