package dev.gantry.core;

import dev.gantry.spi.OffloadException;
import dev.gantry.spi.Queue;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Lends a device's queues, because making one is slow. */
public final class QueuePool {
  private final OpenDevice owner;

  /** Guards {@link #idle}. Nothing ranks under it. */
  private final SpinLock lock = new SpinLock();

  private final ArrayDeque<Queue> idle = new ArrayDeque<>();
  private final Set<Queue> all = ConcurrentHashMap.newKeySet();

  QueuePool(OpenDevice owner) {
    this.owner = owner;
  }

  public Queue borrow() {
    Queue queue;
    lock.lock();
    try {
      queue = idle.poll();
    } finally {
      lock.unlock();
    }
    if (queue == null) {
      queue = owner.driverDevice().createQueue();
      all.add(queue);
    }
    return queue;
  }

  /** Waits for all that was submitted. */
  public static void finish(Queue queue) {
    queue.await(queue.mark(), Long.MAX_VALUE);
  }

  /** Waits for a borrowed queue and takes it back. One that failed is closed instead. */
  public void finishAndReturn(Queue queue) {
    try {
      finish(queue);
    } catch (RuntimeException failure) {
      all.remove(queue);
      queue.close();
      throw failure;
    }
    lock.lock();
    try {
      idle.push(queue);
    } finally {
      lock.unlock();
    }
  }

  /** Closes every queue, and returns false if one is still at work when the time is up. */
  boolean close(Duration limit) {
    long deadline = System.nanoTime() + limit.toNanos();
    for (Queue queue : all) {
      if (!isStill(queue, Math.max(0, deadline - System.nanoTime()))) {
        return false;
      }
      queue.close();
    }
    return true;
  }

  private static boolean isStill(Queue queue, long timeoutNanos) {
    try {
      return queue.await(queue.mark(), timeoutNanos);
    } catch (OffloadException stoppedForGood) {
      return true;
    }
  }
}
