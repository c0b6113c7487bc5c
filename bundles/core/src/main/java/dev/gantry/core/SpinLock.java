package dev.gantry.core;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * A lock for sections of a few hundred nanoseconds. It is not reentrant and never allocates.
 * Unlocking is one plain store, because waiters poll instead of being woken.
 */
public final class SpinLock {
  private final AtomicInteger held = new AtomicInteger();

  public void lock() {
    if (!held.compareAndSet(0, 1)) {
      contend();
    }
  }

  public void unlock() {
    held.setRelease(0);
  }

  private void contend() {
    int attempt = 0;
    do {
      attempt = Backoff.pause(attempt);
    } while (held.get() != 0 || !held.compareAndSet(0, 1));
  }
}
