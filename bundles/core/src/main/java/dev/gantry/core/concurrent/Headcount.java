package dev.gantry.core.concurrent;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Counts the threads that are inside something. Each thread counts on a cache line of its own, so
 * it has to leave from the thread on which it arrived.
 */
public final class Headcount {
  private static final int STRIPES = 32;
  private static final int LONGS_PER_STRIPE = 16;

  private final AtomicLongArray inside = new AtomicLongArray((STRIPES + 1) * LONGS_PER_STRIPE);

  public void arrive() {
    inside.getAndIncrement(stripe());
  }

  public void leave() {
    inside.getAndDecrement(stripe());
  }

  /** Returns whether nobody was inside by the deadline. The caller keeps newcomers out. */
  public boolean awaitEmpty(Deadline deadline) {
    for (int attempt = 0; !isEmpty(); attempt = Backoff.pause(attempt)) {
      if (deadline.hasPassed()) {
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
