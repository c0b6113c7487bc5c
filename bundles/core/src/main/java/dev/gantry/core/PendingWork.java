package dev.gantry.core;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** The open queues of all devices, since work on any of them may use a buffer or a program. */
final class PendingWork {
  private final Set<WorkQueue> queues = ConcurrentHashMap.newKeySet();

  /**
   * Releases something once all that has been submitted so far is over, without waiting for that.
   */
  void afterwards(Runnable release) {
    AtomicInteger awaited = new AtomicInteger(1);
    Runnable arrive =
        () -> {
          if (awaited.decrementAndGet() == 0) {
            release.run();
          }
        };
    for (WorkQueue queue : queues) {
      awaited.incrementAndGet();
      queue.afterwards(arrive);
    }
    arrive.run();
  }

  void retire() {
    queues.forEach(WorkQueue::retire);
  }

  void add(WorkQueue queue) {
    queues.add(queue);
  }

  void remove(WorkQueue queue) {
    queues.remove(queue);
  }
}
