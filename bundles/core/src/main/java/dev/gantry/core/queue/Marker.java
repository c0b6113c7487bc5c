package dev.gantry.core.queue;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;

/** A point in a queue, with the time at which the queue got there. */
public final class Marker {
  private final WorkQueue queue;
  private final long position;
  private volatile long reachedNanos;
  private volatile boolean reached;

  public Marker(WorkQueue queue) {
    this.queue = queue;
    queue.stamp(
        nanos -> {
          reachedNanos = nanos;
          reached = true;
        });
    position = queue.position();
  }

  /** Returns whether it was reached in time, or throws what made its queue fail before it. */
  public boolean await(long timeoutNanos) {
    try {
      return reached || queue.await(position, timeoutNanos) || reached;
    } catch (OffloadException failure) {
      if (reached) {
        return true;
      }
      throw failure;
    }
  }

  public void holdBack(WorkQueue other) {
    if (!await(0)) {
      other.waitFor(queue, position);
    }
  }

  /** Waits for both, and returns the time from an earlier marker of the same device to this one. */
  public long nanosSince(Marker start) {
    if (!start.queue.owner.equals(queue.owner)) {
      throw new OffloadException(
          ErrorCode.INVALID_DEVICE, "the two events are on different devices");
    }
    start.await(Long.MAX_VALUE);
    await(Long.MAX_VALUE);
    return reachedNanos - start.reachedNanos;
  }
}
