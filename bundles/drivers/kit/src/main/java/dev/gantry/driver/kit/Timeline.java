package dev.gantry.driver.kit;

import java.util.ArrayDeque;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * How far a stream has got, counted in commands. A mark costs a fence only if more work follows it
 * before it is known to be reached, so launching and waiting is just those two calls of the
 * vendor's.
 */
final class Timeline {
  /** A fence, which is given back when the last of its users lets go. */
  static final class Point {
    final long mark;
    final Fence fence;
    final @Nullable LongConsumer receiver;
    int users = 1;

    Point(long mark, Fence fence, @Nullable LongConsumer receiver) {
      this.mark = mark;
      this.fence = fence;
      this.receiver = receiver;
    }
  }

  private final CommandStream stream;

  // Guarded by this, which is never held while waiting for the device.
  private final ArrayDeque<Point> points = new ArrayDeque<>();
  private volatile boolean marked;
  private volatile long issued;
  private volatile long completed;

  Timeline(CommandStream stream) {
    this.stream = stream;
  }

  long issued() {
    return issued;
  }

  long completed() {
    return completed;
  }

  /** Notes that somebody may wait for exactly what has been issued. */
  void mark() {
    stream.flush();
    marked = true;
  }

  /** Waits for all that has been issued. Only the thread that is issuing calls this. */
  void finish() {
    stream.flush();
    await(issued, Long.MAX_VALUE);
  }

  void flush() {
    stream.flush();
  }

  void beforeIssue() {
    if (marked) {
      marked = false;
      if (completed < issued) {
        fenceLatest();
      }
    }
  }

  /** Counts a command. Only the thread that is issuing calls this. */
  @SuppressWarnings("NonAtomicVolatileUpdate")
  void afterIssue() {
    issued++;
  }

  /** Issues a timed fence as the next command. */
  synchronized void stamp(LongConsumer receiver) {
    points.add(new Point(issued + 1, stream.record(true), receiver));
  }

  /** Returns a fence at or after an issued mark, or null if that is reached. Release it. */
  synchronized @Nullable Point hold(long mark) {
    if (completed >= mark) {
      return null;
    }
    if (points.isEmpty() || points.getLast().mark < mark) {
      fenceLatest();
    }
    return holdExisting(mark);
  }

  synchronized void release(Point point) {
    if (--point.users == 0) {
      point.fence.close();
    }
  }

  /** Waits for an issued mark. */
  boolean await(long mark, long timeoutNanos) {
    return Polling.blocks(timeoutNanos)
        ? look(mark, true)
        : Polling.until(() -> look(mark, false), timeoutNanos);
  }

  /**
   * Asks the fence of a mark if it has one by now, and otherwise the whole stream. A wait that
   * polls looks again each round, since later work brings a fence and must not be waited for.
   */
  private boolean look(long mark, boolean blocking) {
    long latest = issued;
    Point point = holdExisting(mark);
    try {
      if (completed >= mark) {
        return true;
      }
      Progress progress = point == null ? stream : point.fence;
      if (blocking) {
        progress.finish();
      } else if (!progress.isDone()) {
        return false;
      }
      complete(point == null ? latest : point.mark);
      return true;
    } finally {
      if (point != null) {
        release(point);
      }
    }
  }

  synchronized void complete(long mark) {
    while (!points.isEmpty() && points.element().mark <= mark) {
      Point point = points.element();
      if (point.receiver != null) {
        point.receiver.accept(point.fence.nanos());
      }
      release(points.remove());
    }
    completed = Math.max(completed, mark);
  }

  synchronized void close() {
    while (!points.isEmpty()) {
      release(points.remove());
    }
  }

  private synchronized void fenceLatest() {
    if (points.isEmpty() || points.getLast().mark < issued) {
      points.add(new Point(issued, stream.record(false), null));
    }
  }

  private synchronized @Nullable Point holdExisting(long mark) {
    if (points.isEmpty() || points.getLast().mark < mark) {
      return null;
    }
    // Waits for another queue are mostly for its latest work, and the host's for the oldest.
    Point found = points.getLast();
    if (found.mark > mark) {
      found = points.stream().filter(point -> point.mark >= mark).findFirst().orElseThrow();
    }
    found.users++;
    return found;
  }
}
