package dev.gantry.driver.amdgpu;

import dev.gantry.driver.kit.Fence;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.spi.ffi.NativeMemory;
import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A device's pool of steps: the signal and the memory that one command needs while it is under way.
 */
final class Steps {
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  /** A wait looks this many times a second whether the device has faulted. */
  private static final long LOOKS_PER_SECOND = 100;

  /** It is reused once its stream, its fences and the steps that depend on it have let go. */
  final class Step implements Fence {
    final long signal;
    @Nullable HardwareQueue queue;
    @Nullable Step previous;
    @Nullable Step awaited;

    private final AtomicInteger users = new AtomicInteger();
    private long page;
    private long block;
    private long blockBytes;

    private Step() {
      long out = OutWords.cleared(0);
      Hsa.SIGNAL_CREATE.call(1, 0, 0, out, 0);
      signal = NativeMemory.getLong(out);
    }

    Step retain() {
      users.incrementAndGet();
      return this;
    }

    /**
     * Returns memory of its own with a byte to spare, for a kernel's arguments or a fill's pattern.
     */
    long block(long sizeBytes) {
      if (sizeBytes < AmdgpuMemory.PAGE_BYTES) {
        page = page != 0 ? page : arguments.takePage();
        return page;
      }
      if (sizeBytes >= blockBytes) {
        freeBlock();
        block = arguments.allocate(sizeBytes + 1);
        blockBytes = sizeBytes + 1;
      }
      return block;
    }

    @Override
    public boolean isDone() {
      return isOver(Hsa.SIGNAL_LOAD.value(signal, 0, 0, 0, 0));
    }

    @Override
    public void finish() {
      long start = System.nanoTime();
      long value;
      do {
        boolean spins = System.nanoTime() - start < busyWaitNanos;
        value =
            Hsa.SIGNAL_WAIT.value(
                signal,
                HsaAbi.HSA_SIGNAL_CONDITION_LT,
                1,
                ticksPerSecond / LOOKS_PER_SECOND,
                spins ? HsaAbi.HSA_WAIT_STATE_ACTIVE : HsaAbi.HSA_WAIT_STATE_BLOCKED);
      } while (!isOver(value));
    }

    @Override
    public long nanos() {
      long times = OutWords.cleared(0);
      Hsa.GET_DISPATCH_TIME.call(agent, signal, times, 0, 0);
      long ticks =
          NativeMemory.getLong(times + HsaAbi.hsa_amd_profiling_dispatch_time_t__end) - originTicks;
      return originNanos
          + ticks / ticksPerSecond * NANOS_PER_SECOND
          + ticks % ticksPerSecond * NANOS_PER_SECOND / ticksPerSecond;
    }

    @Override
    public void close() {
      if (users.decrementAndGet() == 0) {
        giveBack(this);
      }
    }

    /** Lets go of what it waited for, once it is done or was never submitted. */
    void retire() {
      if (previous != null) {
        previous.close();
      }
      if (awaited != null) {
        awaited.close();
      }
      if (queue != null) {
        queues.count(queue, -1);
      }
      previous = null;
      awaited = null;
      queue = null;
      close();
    }

    private void freeBlock() {
      if (blockBytes > 0) {
        blockBytes = 0;
        arguments.free(block);
      }
    }
  }

  private final long agent;
  private final ArgumentMemory arguments;
  private final HardwareQueues queues;
  private final Faults faults;
  private final long busyWaitNanos;
  private final long ticksPerSecond = systemInfo(HsaAbi.HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY);
  private final long originTicks = systemInfo(HsaAbi.HSA_SYSTEM_INFO_TIMESTAMP);
  private final long originNanos = System.nanoTime();
  private final ArrayDeque<Step> idle = new ArrayDeque<>();

  Steps(long agent, ArgumentMemory arguments, HardwareQueues queues, Faults faults, Tuning tuning) {
    this.agent = agent;
    this.arguments = arguments;
    this.queues = queues;
    this.faults = faults;
    busyWaitNanos = tuning.busyWaitNanos;
    while (idle.size() < tuning.initialSignals) {
      idle.add(new Step());
    }
  }

  /** Returns a step whose signal is 1, and that has one user. */
  synchronized Step take() {
    Step step = idle.isEmpty() ? new Step() : idle.pop();
    Hsa.SIGNAL_STORE.value(step.signal, 1, 0, 0, 0);
    return step.retain();
  }

  synchronized void close() {
    for (Step step = idle.poll(); step != null; step = idle.poll()) {
      step.freeBlock();
      Hsa.SIGNAL_DESTROY.call(step.signal, 0);
    }
  }

  private synchronized void giveBack(Step step) {
    idle.push(step);
  }

  private boolean isOver(long signalValue) {
    if (signalValue < 0) {
      throw faults.lose("a copy failed");
    }
    if (signalValue > 0) {
      faults.check();
    }
    return signalValue == 0;
  }

  private static long systemInfo(int property) {
    long out = OutWords.cleared(0);
    Hsa.SYSTEM_GET_INFO.call(property, out);
    return NativeMemory.getLong(out);
  }
}
