package dev.gantry.driver.kit;

import dev.gantry.OffloadException;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The commands that stand behind something which only the host can do, and the thread that works
 * them off. A vendor's callback would not do: a host function may use the device, or wait for it.
 */
final class Backlog {
  private static final long STACK_BYTES = 8 << 20;

  private static final class Step {
    final Runnable action;
    boolean marked;

    Step(Runnable action) {
      this.action = action;
    }
  }

  private final Timeline timeline;
  private final String threadName;

  // Guarded by this. A step stays here while it runs.
  private final ArrayDeque<Step> steps = new ArrayDeque<>();
  private @Nullable Thread worker;
  private boolean closed;
  private volatile boolean inUse;
  private volatile @Nullable OffloadException failure;

  Backlog(Timeline timeline, String threadName) {
    this.timeline = timeline;
    this.threadName = threadName;
  }

  /** Tells whether new commands have to come here. That is for good once one has failed. */
  boolean isInUse() {
    return inUse;
  }

  synchronized void add(Runnable action) {
    if (failure != null) {
      return;
    }
    inUse = true;
    steps.add(new Step(action));
    if (worker == null) {
      worker =
          Thread.ofPlatform().name(threadName).daemon().stackSize(STACK_BYTES).start(this::work);
    }
    notifyAll();
  }

  /** Has the timeline marked once the last step is issued. */
  synchronized void mark() {
    if (steps.isEmpty()) {
      timeline.mark();
    } else {
      steps.getLast().marked = true;
    }
  }

  /** Returns whether a mark was issued in time, or throws why it never will be. */
  synchronized boolean awaitIssue(long mark, long timeoutNanos) {
    long start = System.nanoTime();
    boolean interrupted = false;
    try {
      while (timeline.issued() < mark) {
        OffloadException failed = failure;
        if (failed != null) {
          throw failed;
        }
        long left = timeoutNanos - (System.nanoTime() - start);
        if (left <= 0) {
          return false;
        }
        try {
          TimeUnit.NANOSECONDS.timedWait(this, left);
        } catch (InterruptedException memoryIsStillInUse) {
          interrupted = true;
        }
      }
      return true;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Waits until no step is left to touch the stream. */
  synchronized void close(long lastMark) {
    if (!steps.isEmpty() && !Thread.currentThread().equals(worker)) {
      try {
        awaitIssue(lastMark, Long.MAX_VALUE);
      } catch (OffloadException stopped) {
        // A failed backlog runs nothing more.
      }
    }
    closed = true;
    notifyAll();
  }

  private void work() {
    try {
      for (Step step = next(); step != null; step = next()) {
        timeline.beforeIssue();
        step.action.run();
        finishStep();
      }
    } catch (Throwable thrown) {
      fail(OffloadException.from(thrown));
    }
  }

  private synchronized @Nullable Step next() {
    while (steps.isEmpty() && !closed) {
      try {
        wait();
      } catch (InterruptedException leftByAHostFunction) {
        // It means nothing to this thread.
      }
    }
    return steps.peek();
  }

  private synchronized void finishStep() {
    timeline.afterIssue();
    if (steps.remove().marked) {
      timeline.mark();
    } else if (steps.isEmpty()) {
      timeline.flush();
    }
    inUse = !steps.isEmpty();
    notifyAll();
  }

  /** Whoever hears of the failure will free memory, so earlier work has to be over first. */
  private void fail(OffloadException cause) {
    try {
      timeline.finish();
    } catch (OffloadException also) {
      if (!also.equals(cause)) {
        cause.addSuppressed(also);
      }
    }
    synchronized (this) {
      failure = cause;
      steps.clear();
      notifyAll();
    }
  }
}
