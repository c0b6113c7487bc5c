package dev.gantry.driver.host;

import java.util.concurrent.locks.LockSupport;

/** One step of waiting for another thread, which unparks the waiter when it is done. */
final class Waiting {
  /** About what parking and being woken costs. */
  private static final long SPIN_NANOS = 30_000;

  private Waiting() {}

  static boolean maySpin(long startNanos) {
    return System.nanoTime() - startNanos < SPIN_NANOS && !Thread.currentThread().isVirtual();
  }

  /** An interrupt does not end the wait, as memory is in use; it stays set for the caller. */
  static void spinOrPark(long startNanos, long limitNanos) {
    if (maySpin(startNanos)) {
      Thread.onSpinWait();
      return;
    }
    boolean interrupted = Thread.interrupted();
    LockSupport.parkNanos(limitNanos);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
