package dev.gantry.core.concurrent;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * A lock for sections of a few hundred nanoseconds. It is not reentrant and never allocates.
 * Unlocking is one plain store, because waiters poll instead of being woken.
 */
public final class SpinLock {
  private static final long FIRST_WAIT_NANOS = 100;
  private static final long MAX_WAIT_NANOS = 4000;

  private final AtomicInteger held = new AtomicInteger();

  public void lock() {
    if (!held.compareAndSet(0, 1)) {
      contend();
    }
  }

  public void unlock() {
    held.setRelease(0);
  }

  /** Each look takes the cache line from the holder, so the looks become rarer. */
  private void contend() {
    int attempt = 0;
    long waitNanos = FIRST_WAIT_NANOS;
    do {
      long start = System.nanoTime();
      do {
        attempt = Backoff.pause(attempt);
      } while (System.nanoTime() - start < waitNanos);
      waitNanos = Math.min(2 * waitNanos, MAX_WAIT_NANOS);
    } while (held.get() != 0 || !held.compareAndSet(0, 1));
  }
}
