package dev.gantry.driver.host;

import dev.gantry.OffloadException;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.Queue;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Runs a device's commands in order on a thread of its own, which the first command starts. */
final class HostQueue extends DeferredCommands implements Queue {
  private static final long STACK_BYTES = 8 << 20;

  /**
   * Not a record: the JDK's cache behind a record's equals would keep this bundle's classes loaded.
   */
  private static final class Waiter {
    final Thread thread = Thread.currentThread();
    final long mark;

    Waiter(long mark) {
      this.mark = mark;
    }
  }

  private final ConcurrentLinkedQueue<Runnable> pending = new ConcurrentLinkedQueue<>();
  private final ConcurrentLinkedQueue<Waiter> waiters = new ConcurrentLinkedQueue<>();
  private final Thread worker;
  private long submitted;
  private volatile long completed;
  private volatile boolean asleep;
  private volatile boolean closed;
  private volatile @Nullable OffloadException failure;

  /** Where the worker puts a launch's arguments. */
  private MemorySegment arguments = MemorySegment.NULL;

  HostQueue(HostDevice device, String threadName) {
    super(device);
    worker =
        Thread.ofPlatform().name(threadName).daemon().stackSize(STACK_BYTES).unstarted(this::work);
  }

  long id() {
    return worker.threadId();
  }

  @Override
  void add(Runnable step) {
    if (failure == null) {
      pending.add(step);
    }
    if (submitted++ == 0) {
      worker.start();
    } else if (asleep) {
      asleep = false;
      LockSupport.unpark(worker);
    }
  }

  @Override
  public void launch(Kernel kernel, Launch launch) {
    byte[] bytes = argumentsOf(launch);
    LongConsumer step = stepOf(kernel, launch);
    add(() -> step.accept(place(bytes)));
  }

  @Override
  public void callHost(Runnable function) {
    add(function);
  }

  @Override
  public long mark() {
    return submitted;
  }

  @Override
  public boolean await(long mark, long timeoutNanos) {
    long start = System.nanoTime();
    Waiter waiter = null;
    try {
      while (completed < mark) {
        OffloadException failed = failure;
        if (failed != null && completed < mark) {
          throw failed;
        }
        long left = timeoutNanos - (System.nanoTime() - start);
        if (left <= 0) {
          return false;
        }
        if (waiter != null) {
          Waiting.spinOrPark(start, left);
        } else if (!Waiting.spin(start)) {
          waiter = new Waiter(mark);
          waiters.add(waiter);
        }
      }
      return true;
    } finally {
      if (waiter != null) {
        waiters.remove(waiter);
      }
    }
  }

  /** The caller may free memory next, so no command may be left running. */
  @Override
  public void close() {
    try {
      await(submitted, worker.equals(Thread.currentThread()) ? 0 : Long.MAX_VALUE);
    } catch (OffloadException stopped) {
      // A failed queue runs nothing more.
    }
    closed = true;
    LockSupport.unpark(worker);
  }

  private long place(byte[] bytes) {
    if (arguments.byteSize() < bytes.length) {
      arguments = Arena.ofAuto().allocate(2L * bytes.length, Long.BYTES);
    }
    MemorySegment.copy(bytes, 0, arguments, ValueLayout.JAVA_BYTE, 0, bytes.length);
    return arguments.address();
  }

  private void work() {
    long done = 0;
    try {
      for (Runnable step = next(); step != null; step = next()) {
        step.run();
        completed = ++done;
        wakeWaiters(done);
      }
    } catch (Throwable thrown) {
      failure = OffloadException.from(thrown);
      pending.clear();
      wakeWaiters(Long.MAX_VALUE);
    }
  }

  private void wakeWaiters(long reached) {
    if (waiters.isEmpty()) {
      return;
    }
    for (Waiter waiter : waiters) {
      if (waiter.mark <= reached) {
        LockSupport.unpark(waiter.thread);
      }
    }
  }

  private @Nullable Runnable next() {
    Runnable step = pending.poll();
    for (long start = step == null ? System.nanoTime() : 0;
        step == null && !closed;
        step = pending.poll()) {
      if (Waiting.spin(start)) {
        continue;
      }
      if (asleep) {
        Thread.interrupted(); // A host function may have left it set.
        LockSupport.park(this);
      } else {
        asleep = true;
      }
    }
    return step;
  }
}
