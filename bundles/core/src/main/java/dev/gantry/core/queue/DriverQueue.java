package dev.gantry.core.queue;

import dev.gantry.OffloadException;
import dev.gantry.Priority;
import dev.gantry.spi.Queue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A driver's queue with a count of its users: the {@link WorkQueue} that borrowed it, each thread
 * that waits on it, and each other queue that waits for it. The last user gives it back. All of
 * them are inside the device's gate.
 */
final class DriverQueue {
  final Queue queue;

  /** The position in its {@link WorkQueue} that the driver calls 0. */
  final long base;

  private final QueuePool pool;
  private final AtomicInteger users = new AtomicInteger(1);
  private volatile boolean reusable;

  DriverQueue(QueuePool pool, Priority priority, long base) {
    this.pool = pool;
    this.base = base;
    queue = pool.borrow(priority);
    reusable = priority == Priority.NORMAL;
  }

  /** Adds a user, or returns false if the last one has left. */
  boolean tryAcquire() {
    for (int seen = users.get(); seen > 0; seen = users.get()) {
      if (users.compareAndSet(seen, seen + 1)) {
        return true;
      }
    }
    return false;
  }

  void release() {
    if (users.decrementAndGet() == 0) {
      pool.takeBack(queue, reusable);
    }
  }

  long mark() {
    try {
      return base + queue.mark();
    } catch (OffloadException failure) {
      reusable = false;
      throw failure;
    }
  }

  boolean await(long position, long timeoutNanos) {
    try {
      return position < base || queue.await(position - base, timeoutNanos);
    } catch (OffloadException failure) {
      reusable = false;
      throw failure;
    }
  }
}
