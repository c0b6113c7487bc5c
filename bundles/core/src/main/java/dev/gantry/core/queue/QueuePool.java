package dev.gantry.core.queue;

import dev.gantry.Priority;
import dev.gantry.core.concurrent.Releases;
import dev.gantry.core.concurrent.SpinLock;
import dev.gantry.spi.Queue;
import java.util.ArrayDeque;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Lends a device's queues, because making one is slow. Use it inside the device's gate. */
final class QueuePool {
  private final QueueDevice device;

  /** Guards {@link #idle}. Nothing ranks under it. */
  private final SpinLock lock = new SpinLock();

  private final ArrayDeque<Queue> idle = new ArrayDeque<>();
  private final Set<Queue> all = ConcurrentHashMap.newKeySet();

  QueuePool(QueueDevice device) {
    this.device = device;
  }

  /** Only a queue of normal priority may be taken back as reusable. */
  Queue borrow(Priority priority) {
    Queue queue = priority == Priority.NORMAL ? takeIdle() : null;
    if (queue == null) {
      queue = device.createQueue(priority);
      all.add(queue);
    }
    return queue;
  }

  /** Takes back a queue whose work is over, and closes it unless it is reusable. */
  void takeBack(Queue queue, boolean reusable) {
    if (!all.contains(queue)) {
      // A change of driver has closed it since its last user finished with it.
      return;
    }
    if (!reusable) {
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

  /** Closes every queue, lent or not. The device is at rest. */
  void close() {
    Releases.all(() -> Releases.each(all, Queue::close), this::disown);
  }

  void disown() {
    all.clear();
    idle.clear();
  }

  private @Nullable Queue takeIdle() {
    lock.lock();
    try {
      return idle.poll();
    } finally {
      lock.unlock();
    }
  }
}
