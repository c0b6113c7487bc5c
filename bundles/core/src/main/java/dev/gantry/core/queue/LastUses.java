package dev.gantry.core.queue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The last use of one buffer, program or graph in each queue that has used it. Its owner passes
 * this to {@link DeviceQueues#releaseAfter} once nothing can use it any more.
 */
public final class LastUses {
  private static final int FIRST_SWEEP = 16;

  /** A place in a queue. */
  record Position(WorkQueue queue, long position) {
    boolean isOver() {
      return queue.isOver(position);
    }
  }

  private final Map<WorkQueue, AtomicLong> submissions = new ConcurrentHashMap<>();
  private volatile int sweepAt = FIRST_SWEEP;

  /** Notes that a queue's latest submission uses it. Call this after the submission. */
  public void note(WorkQueue queue) {
    AtomicLong last = submissions.get(queue);
    if (last == null) {
      forgetClosedQueues();
      last = submissions.computeIfAbsent(queue, _ -> new AtomicLong());
    }
    last.accumulateAndGet(queue.submissions(), Math::max);
  }

  /** Returns the positions that the queues have yet to reach. */
  List<Position> unfinished() {
    List<Position> ahead = new ArrayList<>();
    submissions.forEach(
        (queue, last) -> {
          Position use = new Position(queue, queue.positionAfter(last.get()));
          if (!use.isOver()) {
            ahead.add(use);
          }
        });
    return ahead;
  }

  /** A program may outlive any number of short-lived queues. */
  private void forgetClosedQueues() {
    if (submissions.size() >= sweepAt) {
      submissions.keySet().removeIf(WorkQueue::isFinished);
      sweepAt = Math.max(FIRST_SWEEP, 2 * submissions.size());
    }
  }
}
