package dev.gantry.lending.server;

import dev.gantry.OffloadException;
import dev.gantry.lending.wire.Wire;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The threads of a server. The first polls and runs each task itself, so a brief one costs no
 * hand-over. Each has a deputy that takes its place while a task lasts.
 */
final class Workers {
  private static final long STACK_BYTES = 8 << 20;
  private static final long TICK_NANOS = 1_000_000;
  private static final int IDLE_TICKS = 100;

  private final Wire wire;
  private final Consumer<OffloadException> onFailure;
  private final Worker first = new Worker(null);

  /** Guarded by the wire's lock. */
  private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();

  /**
   * @param onFailure ends the process
   */
  Workers(Wire wire, Consumer<OffloadException> onFailure) {
    this.wire = wire;
    this.onFailure = onFailure;
  }

  /** Makes the caller the first worker, for good. */
  void work() {
    first.guarded(first::serve);
  }

  /** Hold the wire's lock. */
  void add(Runnable task) {
    tasks.add(task);
    ensurePolling();
  }

  /** Wakes a deputy now, if every worker has a task. */
  void ensurePolling() {
    Worker free = first;
    while (free.isBusy() && free.deputy != null) {
      free = free.deputy;
    }
    if (free.senior != null && !free.polls) {
      free.needed = true;
      LockSupport.unpark(free.thread);
    }
  }

  /**
   * Tells whether the caller's task is the only one, once those that are just ending have ended.
   */
  boolean isAlone() {
    return wire.awaitWithin(10 * TICK_NANOS, () -> busyCount() == 1 && tasks.isEmpty());
  }

  /** Hold the wire's lock. */
  boolean areIdle() {
    return busyCount() == 0 && tasks.isEmpty();
  }

  private int busyCount() {
    int busy = 0;
    for (Worker worker = first; worker != null; worker = worker.deputy) {
      busy += worker.isBusy() ? 1 : 0;
    }
    return busy;
  }

  private final class Worker implements LongPredicate {
    final @Nullable Worker senior;
    volatile @Nullable Worker deputy;
    volatile @Nullable Thread thread;
    volatile boolean needed;
    volatile boolean polls;
    volatile boolean asleep;

    /** Odd while it has a task. */
    private final AtomicInteger turn = new AtomicInteger();

    private @Nullable Runnable taken;

    Worker(@Nullable Worker senior) {
      this.senior = senior;
    }

    boolean isBusy() {
      return (turn.getAcquire() & 1) == 1;
    }

    /** Takes a task, or finds that a senior is free again. */
    @Override
    public boolean test(long unused) {
      if (!seniorsAreBusy()) {
        return true;
      }
      taken = tasks.poll();
      if (taken != null) {
        turn.setRelease(turn.getPlain() + 1);
        alertDeputy();
      }
      return taken != null;
    }

    void serve() {
      for (; ; ) {
        wire.await(this, 0, senior == null ? Wire.Pace.IDLE : Wire.Pace.MODEST);
        Runnable task = taken;
        if (task == null) {
          return;
        }
        taken = null;
        task.run();
        turn.setRelease(turn.getPlain() + 1);
      }
    }

    void guarded(Runnable work) {
      try {
        work.run();
      } catch (RuntimeException | Error failure) {
        onFailure.accept(OffloadException.from(failure));
      }
    }

    private void alertDeputy() {
      Worker next = deputy;
      if (next == null) {
        Worker made = new Worker(this);
        made.thread =
            Thread.ofPlatform()
                .name("gantry-serve")
                .daemon()
                .stackSize(STACK_BYTES)
                .start(() -> made.guarded(made::standBy));
        deputy = made;
      } else if (next.asleep) {
        LockSupport.unpark(next.thread);
      }
      if (!tasks.isEmpty()) {
        ensurePolling();
      }
    }

    private void standBy() {
      int seen = 0;
      for (int idleTicks = 0; ; ) {
        int turns = seniorsTurns();
        if (seniorsAreBusy() && (needed || turns == seen)) {
          needed = false;
          polls = true;
          serve();
          polls = false;
        }
        idleTicks = turns == seen && !needed ? idleTicks + 1 : 0;
        needed = false;
        seen = turns;
        if (idleTicks > IDLE_TICKS) {
          sleepUntilAlerted();
          idleTicks = 0;
        } else {
          LockSupport.parkNanos(TICK_NANOS);
        }
      }
    }

    /** A worker takes its task under the lock, and so either is seen here or sees the flag. */
    private void sleepUntilAlerted() {
      wire.locked(() -> asleep = !Objects.requireNonNull(senior).isBusy());
      if (asleep) {
        LockSupport.park();
      }
      asleep = false;
    }

    private boolean seniorsAreBusy() {
      return senior == null || (senior.isBusy() && senior.seniorsAreBusy());
    }

    private int seniorsTurns() {
      return senior == null ? 0 : senior.turn.getAcquire() + senior.seniorsTurns();
    }
  }
}
