package dev.gantry.core.queue;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.concurrent.Releases;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The waiting side of a {@link WorkQueue}: how far its work has got, and whether it has failed. Any
 * thread may ask, with no lock, while others submit or close.
 */
final class QueueProgress {
  /** How long a wait goes without asking whether its owner is overdue. */
  private static final long SLICE_NANOS = 250_000_000;

  private final QueueDevice device;
  private final Retirements retirements = new Retirements();
  private final AtomicLong reached = new AtomicLong(-1);

  /** Null once the queue is finished, and from a change of driver until the next submission. */
  private volatile @Nullable DriverQueue current;

  private volatile boolean finished;
  private volatile @Nullable OffloadException failure;

  QueueProgress(QueueDevice device) {
    this.device = device;
  }

  @Nullable DriverQueue current() {
    return current;
  }

  /** All work on the queue that it replaces is over. */
  void switchTo(@Nullable DriverQueue next) {
    current = next;
  }

  /** Returns the driver's queue with one more user, or null if all the work so far is over. */
  @Nullable DriverQueue acquire() {
    DriverQueue held = current;
    return held != null && held.tryAcquire() ? held : null;
  }

  /** Notes that all its work is over and that no more will come. */
  void finish() {
    finished = true;
    current = null;
  }

  boolean isFinished() {
    return finished;
  }

  /** Notes a failure that the driver has reported. The caller is inside the gate. */
  void fail(OffloadException cause) {
    boolean first = failure == null;
    failure = cause;
    if (first) {
      device.queueFailed(cause);
    }
  }

  void throwIfFailed() {
    OffloadException failed = failure;
    if (failed != null) {
      throw failed;
    }
  }

  /** Returns whether a position was reached in time, or throws what made the queue fail. */
  boolean await(long position, long timeoutNanos) {
    if (finished && failure == null) {
      return true;
    }
    device.enter();
    try {
      return awaitInsideGate(position, timeoutNanos);
    } finally {
      device.leave();
    }
  }

  /**
   * Returns whether nothing before a position can run any more. Work that a lost device had not
   * finished is never over.
   */
  boolean awaitOver(long position, long timeoutNanos) {
    if (finished || position <= reached.get()) {
      return true;
    }
    if (!device.tryEnter()) {
      return finished;
    }
    try {
      return awaitInsideGate(position, timeoutNanos);
    } catch (OffloadException nothingMoreWillRun) {
      return true;
    } finally {
      device.leave();
    }
  }

  /** Does {@link #await}, but throws once the owner is overdue. */
  boolean awaitFor(QueueOwner owner, long position, long timeoutNanos) {
    long leftNanos = timeoutNanos;
    for (; leftNanos > SLICE_NANOS && owner.canBeStopped(); leftNanos -= SLICE_NANOS) {
      if (await(position, SLICE_NANOS)) {
        return true;
      }
      if (owner.isOverdue()) {
        throw new OffloadException(
            ErrorCode.INVALID_QUEUE,
            owner.name() + " is being stopped, and its queued work has not ended");
      }
    }
    return await(position, leftNanos);
  }

  /**
   * Waits until a position is over or the device has gone. Returns false if the owner is overdue
   * first.
   */
  boolean awaitOverFor(QueueOwner owner, long position) {
    while (!awaitOver(position, owner.canBeStopped() ? SLICE_NANOS : Long.MAX_VALUE)
        && device.tryEnter()) {
      device.leave();
      if (owner.isOverdue()) {
        return false;
      }
    }
    return true;
  }

  void whenOver(long position, Runnable action) {
    retirements.add(position, action);
  }

  /** Runs the actions whose work is over. The caller holds no lock. */
  void retire() {
    List<Runnable> due = null;
    for (long next = retirements.first();
        next != Retirements.NONE && awaitOver(next, 0);
        next = retirements.first()) {
      due = due != null ? due : new ArrayList<>();
      due.addAll(retirements.take(next));
    }
    if (due != null) {
      Releases.each(due, Runnable::run);
    }
  }

  private boolean awaitInsideGate(long position, long timeoutNanos) {
    DriverQueue held = acquire();
    if (held == null) {
      throwIfFailed();
      return true;
    }
    try {
      if (!held.await(position, timeoutNanos)) {
        return false;
      }
      reached.accumulateAndGet(position, Math::max);
      return true;
    } catch (OffloadException cause) {
      fail(cause);
      throw cause;
    } finally {
      held.release();
    }
  }
}
