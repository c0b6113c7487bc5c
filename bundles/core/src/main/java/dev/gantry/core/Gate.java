package dev.gantry.core;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Counts the calls that are inside a device, so that it is never closed under one. Each thread
 * counts on a cache line of its own, and leaves from the thread on which it entered.
 */
public final class Gate {
  private static final int STRIPES = 32;
  private static final int LONGS_PER_STRIPE = 16;

  private final AtomicLongArray inside = new AtomicLongArray((STRIPES + 1) * LONGS_PER_STRIPE);
  private volatile boolean shut;

  /** Enters, unless the gate is shut. */
  public boolean tryEnter() {
    int stripe = stripe();
    inside.getAndIncrement(stripe);
    if (shut) {
      inside.getAndDecrement(stripe);
      return false;
    }
    return true;
  }

  /** Enters although the gate is shut, for the thread that shut it. */
  void enterAnyway() {
    inside.getAndIncrement(stripe());
  }

  public void open() {
    shut = false;
  }

  public void leave() {
    inside.getAndDecrement(stripe());
  }

  /** Refuses new calls, and returns whether those inside left in time. */
  public boolean shut(Duration limit) {
    shut = true;
    long deadline = System.nanoTime() + limit.toNanos();
    for (int attempt = 0; !isEmpty(); attempt = Backoff.pause(attempt)) {
      if (System.nanoTime() - deadline >= 0) {
        return false;
      }
    }
    return true;
  }

  private boolean isEmpty() {
    for (int stripe = 1; stripe <= STRIPES; stripe++) {
      if (inside.get(stripe * LONGS_PER_STRIPE) != 0) {
        return false;
      }
    }
    return true;
  }

  private static int stripe() {
    return (((int) Thread.currentThread().threadId() & (STRIPES - 1)) + 1) * LONGS_PER_STRIPE;
  }
}
