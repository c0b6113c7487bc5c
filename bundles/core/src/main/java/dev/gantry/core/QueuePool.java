package dev.gantry.core;

import dev.gantry.OffloadException;
import dev.gantry.Priority;
import dev.gantry.spi.Priorities;
import dev.gantry.spi.Queue;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Lends a device's queues, because making one is slow. */
final class QueuePool {
  private final OpenDevice owner;

  /** Guards {@link #idle}. Nothing ranks under it. */
  private final SpinLock lock = new SpinLock();

  private final ArrayDeque<Queue> idle = new ArrayDeque<>();
  private final Set<Queue> all = ConcurrentHashMap.newKeySet();

  QueuePool(OpenDevice owner) {
    this.owner = owner;
  }

  Queue borrow() {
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

  /**
   * A queue of another priority than the usual is made for the occasion; do not take it back as
   * sound.
   */
  Queue borrow(Priority priority) {
    Priorities priorities = owner.priorities();
    if (priority == Priority.NORMAL || priorities == null) {
      return borrow();
    }
    Queue queue = priorities.createQueue(priority);
    all.add(queue);
    return queue;
  }

  void finishAndReturn(Queue queue) {
    boolean sound = false;
    try {
      sound = queue.await(queue.mark(), Long.MAX_VALUE);
    } finally {
      takeBack(queue, sound);
    }
  }

  /** Takes back a queue that is still. One that has failed is closed instead. */
  void takeBack(Queue queue, boolean sound) {
    if (!sound) {
      owner.checkForFault();
      all.remove(queue);
      queue.close();
      return;
    }
    lock.lock();
    try {
      idle.push(queue);
    } finally {
      lock.unlock();
    }
  }

  /** Returns whether every queue was idle or failed within the time. The gate is shut and empty. */
  boolean awaitStill(Duration limit) {
    long deadline = System.nanoTime() + limit.toNanos();
    return all.stream()
        .allMatch(queue -> isStill(queue, Math.max(0, deadline - System.nanoTime())));
  }

  void close() {
    Releases.all(() -> Releases.each(all, Queue::close), this::disown);
  }

  void disown() {
    all.clear();
    idle.clear();
  }

  private static boolean isStill(Queue queue, long timeoutNanos) {
    try {
      return queue.await(queue.mark(), timeoutNanos);
    } catch (OffloadException stoppedForGood) {
      return true;
    }
  }
}
