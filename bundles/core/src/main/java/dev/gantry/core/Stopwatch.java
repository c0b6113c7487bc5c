package dev.gantry.core;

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

  void start() {
    hostEndNanos = hostStartNanos = System.nanoTime();
  }

  void stop() {
    hostEndNanos = System.nanoTime();
  }

  void submit(Command command, Queue queue, Timing timing) {
    timing.stamp(
        queue,
        nanos -> {
          deviceStartNanos = nanos;
          readings++;
        });
    command.submitTo(queue);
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
