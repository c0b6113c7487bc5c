package dev.gantry.driver.host;

import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.OffloadException;
import dev.gantry.spi.Queue;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Runs a device's commands in order on a thread of its own, which the first command starts. */
final class HostQueue implements Queue {
  private static final AtomicLong IDS = new AtomicLong();

  private final HostDevice device;
  private final String threadName;
  private final long id = IDS.incrementAndGet();

  // Guarded by this.
  private final ArrayDeque<Runnable> pending = new ArrayDeque<>();
  private long submitted;
  private long completed;
  private boolean started;
  private boolean closed;
  private @Nullable OffloadException failure;

  HostQueue(HostDevice device, String threadName) {
    this.device = device;
    this.threadName = threadName;
  }

  long id() {
    return id;
  }

  @Override
  public void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes) {
    copyOnDevice(deviceAddress, hostAddress, sizeBytes);
  }

  @Override
  public void copyToHost(long hostAddress, long deviceAddress, long sizeBytes) {
    copyOnDevice(hostAddress, deviceAddress, sizeBytes);
  }

  @Override
  public void copyOnDevice(long toAddress, long fromAddress, long sizeBytes) {
    submit(() -> device.copyOnDevice(toAddress, fromAddress, sizeBytes));
  }

  @Override
  public void fill(long deviceAddress, byte value, long sizeBytes) {
    submit(() -> device.fill(deviceAddress, value, sizeBytes));
  }

  @Override
  public void launch(Kernel kernel, Launch launch) {
    byte[] arguments =
        NativeMemory.segment(launch.argumentsAddress(), launch.argumentsBytes())
            .toArray(ValueLayout.JAVA_BYTE);
    submit(
        () -> {
          try (Arena arena = Arena.ofConfined()) {
            long address = arena.allocateFrom(ValueLayout.JAVA_BYTE, arguments).address();
            device.run((HostProgram.HostKernel) kernel, address, arguments.length);
          }
        });
  }

  @Override
  public synchronized long mark() {
    return submitted;
  }

  @Override
  public synchronized boolean await(long mark, long timeoutNanos) {
    long start = System.nanoTime();
    boolean interrupted = false;
    try {
      while (completed < mark) {
        if (failure != null) {
          throw failure;
        }
        long left = timeoutNanos - (System.nanoTime() - start);
        if (left <= 0) {
          return false;
        }
        interrupted |= pause(left);
      }
      return true;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    notifyAll();
  }

  private synchronized void submit(Runnable command) {
    if (!started) {
      Thread.ofPlatform().name(threadName).daemon().start(this::work);
      started = true;
    }
    pending.add(command);
    submitted++;
    notifyAll();
  }

  private void work() {
    try {
      for (Runnable command = next(0); command != null; command = next(1)) {
        command.run();
      }
    } catch (Throwable thrown) {
      fail(OffloadException.from(thrown));
    }
  }

  private synchronized @Nullable Runnable next(int justCompleted) {
    completed += justCompleted;
    notifyAll();
    while (pending.isEmpty() && !closed) {
      pause(Long.MAX_VALUE);
    }
    return pending.poll();
  }

  private synchronized void fail(OffloadException cause) {
    failure = cause;
    notifyAll();
  }

  /** Returns whether it was interrupted; the memory in use forbids giving up the wait. */
  private boolean pause(long nanos) {
    try {
      TimeUnit.NANOSECONDS.timedWait(this, nanos);
      return false;
    } catch (InterruptedException interrupted) {
      return true;
    }
  }
}
