package dev.gantry.core.observe;

import dev.gantry.spi.Queue;
import dev.gantry.spi.Timing;

/**
 * Times one command that its thread waits for. A device's readings are moved into the time that the
 * host waited, so clocks that drift apart cannot make one command overlap the next.
 */
public final class Stopwatch {
  private long hostStartNanos;
  private long hostEndNanos;

  // A driver's thread writes these before the wait returns.
  private long deviceStartNanos;
  private long deviceEndNanos;
  private int readings;

  public long startNanos() {
    return readings < 2
        ? hostStartNanos
        : Math.clamp(deviceStartNanos, hostStartNanos, hostEndNanos - durationNanos());
  }

  public long endNanos() {
    return startNanos() + durationNanos();
  }

  public void start() {
    hostEndNanos = hostStartNanos = System.nanoTime();
  }

  public void stop() {
    hostEndNanos = System.nanoTime();
  }

  /** Has the device read its clock before the command. */
  public void stampStart(Queue queue, Timing timing) {
    timing.stamp(
        queue,
        nanos -> {
          deviceStartNanos = nanos;
          readings++;
        });
  }

  public void stampEnd(Queue queue, Timing timing) {
    timing.stamp(
        queue,
        nanos -> {
          deviceEndNanos = nanos;
          readings++;
        });
  }

  private long durationNanos() {
    long waitedNanos = hostEndNanos - hostStartNanos;
    return readings < 2
        ? waitedNanos
        : Math.clamp(deviceEndNanos - deviceStartNanos, 0, waitedNanos);
  }
}
