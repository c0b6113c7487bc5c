package dev.gantry.core.concurrent;

import java.time.Duration;

/** The moment at which a series of waits gives up, on the clock of {@link System#nanoTime}. */
public record Deadline(long nanos) {
  public static Deadline after(Duration limit) {
    return new Deadline(System.nanoTime() + limit.toNanos());
  }

  public long remainingNanos() {
    return Math.max(0, nanos - System.nanoTime());
  }

  public boolean hasPassed() {
    return remainingNanos() == 0;
  }
}
