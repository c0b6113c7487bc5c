package dev.gantry.driver.levelzero;

import dev.gantry.driver.kit.OutWords;
import dev.gantry.spi.ffi.NativeMemory;

/** Turns readings of a device's timer, which has few bits and wraps, into nanoseconds. */
final class ZeClock {
  private static final double NANOS_PER_SECOND = 1e9;

  private final ZeContext context;
  private final long mask;
  private final double nanosPerTick;

  // Guarded by this. The timer was last read at lastNanos, elapsedTicks after the origin.
  private boolean started;
  private long originNanos;
  private long lastNanos;
  private long lastTicks;
  private long elapsedTicks;

  ZeClock(ZeContext context) {
    this.context = context;
    mask = -1L >>> (Long.SIZE - context.adapter.timerBits());
    nanosPerTick = NANOS_PER_SECOND / context.adapter.timerHertz();
  }

  /** Converts a reading from the timer's last round. */
  synchronized long nanosOf(long ticks) {
    advanceTo(readTimer(ticks));
    return originNanos + Math.round((elapsedTicks - ((lastTicks - ticks) & mask)) * nanosPerTick);
  }

  /**
   * Intel's driver calls a device lost when it merely cannot read the timer. Times then still
   * compare with each other, and only lie further from the host's.
   */
  private long readTimer(long fallbackTicks) {
    long out = OutWords.cleared(1);
    int status =
        Ze.DEVICE_GET_GLOBAL_TIMESTAMPS.status(
            context.adapter.device, OutWords.cleared(0), out, 0, 0, 0);
    return status == ZeAbi.ZE_RESULT_SUCCESS ? NativeMemory.getLong(out) : fallbackTicks;
  }

  private void advanceTo(long ticks) {
    long nanos = System.nanoTime();
    if (started) {
      long step = (ticks - lastTicks) & mask;
      // The host's clock tells how many whole rounds went by unseen.
      long rounds =
          Math.round(
              ((nanos - lastNanos) / nanosPerTick - step) / Math.scalb(1.0, Long.bitCount(mask)));
      elapsedTicks += step + rounds * (mask + 1);
    } else {
      started = true;
      originNanos = nanos;
    }
    lastTicks = ticks;
    lastNanos = nanos;
  }
}
