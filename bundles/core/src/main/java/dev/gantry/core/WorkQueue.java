package dev.gantry.core;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.Priority;
import dev.gantry.spi.Queue;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A program's queue: any thread may use it, and it survives an update of its driver. A position
 * names all that was submitted before it was taken.
 */
public final class WorkQueue {
  /** A submitter that is this far ahead of the device waits, so that memory stays bounded. */
  private static final int COMMANDS_PER_WINDOW = 4096;

  private static final int MAX_WINDOWS = 8;

  /** The queue whose host function this thread is running. */
  private static final ThreadLocal<@Nullable WorkQueue> CALLING = new ThreadLocal<>();

  private record Retirement(long position, Runnable action) {}

  private final DeviceSlot slot;
  private final OpenDevice device;
  private final Priority priority;

  /**
   * Guards submission and the fields below. It is taken inside the gate, and never held while
   * waiting.
   */
  private final ReentrantLock lock = new ReentrantLock();

  private final ConcurrentLinkedQueue<Retirement> retirements = new ConcurrentLinkedQueue<>();
  private final ArrayDeque<Long> windows = new ArrayDeque<>();
  private final QueueDepth depth = new QueueDepth(this::mark, this::isOver);
  private int commandsInWindow;
  private boolean closed;

  /** Replaced only while the gate is shut; earlier positions are then below {@link #base}. */
  private volatile @Nullable Queue queue;

  private long base;
  private volatile boolean finished;
  private volatile @Nullable OffloadException failure;

  public WorkQueue(DeviceSlot slot) {
    this(slot, Priority.NORMAL);
  }

  public WorkQueue(DeviceSlot slot, Priority priority) {
    this.slot = slot;
    this.priority = priority;
    device = slot.enter();
    try {
      queue = device.queues().borrow(priority);
      device.workQueues().add(this);
      slot.pendingWork().add(this);
    } finally {
      slot.leave();
    }
  }

  public DeviceSlot slot() {
    return slot;
  }

  public void submit(Command command) {
    LoadedKernel caller = KernelLaunch.callerIn(command);
    if (caller != null) {
      submitServing(List.of(caller), target -> issue(command, target));
      return;
    }
    Queue target = begin();
    try {
      issue(command, target);
    } finally {
      endSubmission(target);
    }
  }

  public void copy(Copy copy) {
    Command command = copy.commandOn(slot);
    if (command != null) {
      submit(command);
    } else {
      callHost(copy::run);
    }
  }

  /** Repeats a pattern over a range whose size is a multiple of it. */
  public void fill(long address, byte[] pattern, long sizeBytes) {
    if (pattern.length == 0 || sizeBytes % pattern.length != 0) {
      throw new OffloadException(
          ErrorCode.INVALID_SIZE,
          "a pattern of " + pattern.length + " bytes cannot fill " + sizeBytes);
    }
    if (pattern.length == 1 || sizeBytes == 0) {
      byte value = pattern[0];
      submit(commands -> commands.fill(address, value, sizeBytes));
      return;
    }
    MemoryPool pinned = device.pool(MemoryKind.PINNED);
    long blockBytes = SizeClasses.blockBytes(pattern.length, 1);
    AtomicLong first = new AtomicLong();
    submit(
        commands -> {
          first.set(pinned.allocate(blockBytes));
          NativeMemory.segment(first.get(), pattern.length)
              .copyFrom(MemorySegment.ofArray(pattern));
          commands.copyToDevice(address, first.get(), pattern.length);
          for (long done = pattern.length; done < sizeBytes; done *= 2) {
            commands.copyOnDevice(address + done, address, Math.min(done, sizeBytes - done));
          }
        });
    afterwards(() -> slot.ifStillOpen(device, () -> pinned.release(first.get(), blockBytes)));
  }

  /** Runs a function in its turn. If it throws, the queue fails. */
  public void callHost(Runnable function) {
    withQueue(
        target ->
            target.callHost(
                () -> {
                  CALLING.set(this);
                  try {
                    function.run();
                  } catch (Throwable thrown) {
                    throw OffloadException.from(thrown).within("a host function failed");
                  } finally {
                    CALLING.remove();
                  }
                }));
  }

  /** Tells a receiver when the queue got here, by the time that a later position is reached. */
  public void stamp(LongConsumer receiver) {
    withQueue(target -> device.stamp(target, receiver));
  }

  /** Holds back later work until another queue has reached a position. */
  public void waitFor(WorkQueue other, long position) {
    if (other.equals(this)) {
      return;
    }
    if (!other.device.equals(device)) {
      callHost(() -> other.await(position, Long.MAX_VALUE));
      return;
    }
    withQueue(
        target -> {
          Queue awaited = other.queue;
          if (awaited != null && position >= other.base && !other.finished) {
            target.waitFor(awaited, position - other.base);
          }
        });
  }

  /** Gives the driver's own queue to an action that submits to it and does not keep it. */
  public void withQueue(Consumer<Queue> action) {
    Queue target = begin();
    try {
      action.accept(target);
    } finally {
      endSubmission(target);
    }
  }

  public long position() {
    Queue target = begin();
    try {
      return base + target.mark();
    } finally {
      end();
    }
  }

  /**
   * Returns whether the position was reached in time, or throws what made the queue fail before it.
   */
  public boolean await(long position, long timeoutNanos) {
    if (finished && failure == null) {
      return true;
    }
    slot.enter(device);
    boolean reached;
    try {
      reached = isReached(position, equals(CALLING.get()) ? 0 : timeoutNanos);
    } finally {
      slot.leave();
      retire();
    }
    if (!reached && timeoutNanos > 0 && equals(CALLING.get())) {
      throw new OffloadException(
          ErrorCode.INVALID_QUEUE, "a host function cannot wait for the queue that runs it");
    }
    return reached;
  }

  public boolean isIdle() {
    return await(position(), 0);
  }

  public void finish() {
    await(position(), Long.MAX_VALUE);
  }

  /**
   * Waits for its work and releases it. A failure is for those who wait to hear of, not for this.
   */
  public void close() {
    if (equals(CALLING.get())) {
      throw new OffloadException(
          ErrorCode.INVALID_QUEUE, "a host function cannot close the queue that runs it");
    }
    slot.ifStillOpen(device, this::release);
    finished = true;
    slot.pendingWork().remove(this);
    retire();
  }

  /** Does {@link #withQueue} for work in which these kernels may call the host. */
  void submitServing(List<LoadedKernel> callers, Consumer<Queue> action) {
    List<QueuedCalls> begun = new ArrayList<>();
    try {
      withQueue(
          target -> {
            callers.forEach(kernel -> begun.add(new QueuedCalls(kernel)));
            action.accept(target);
            begun.forEach(calls -> target.callHost(calls::finish));
          });
    } finally {
      afterwards(() -> begun.forEach(QueuedCalls::abandon));
    }
  }

  /** Runs an action once the work so far is over: now, or on whichever thread notices. */
  public void afterwards(Runnable action) {
    AtomicBoolean deferred = new AtomicBoolean();
    whileLive(() -> deferred.set(retirements.add(new Retirement(mark(), action))));
    if (deferred.get()) {
      retire();
    } else {
      action.run();
    }
  }

  /**
   * Counts commands that a graph has submitted in its own way. The caller is in {@link #withQueue}.
   */
  void count(List<Command> commands) {
    Meter meter = slot.meter();
    if (meter != null) {
      MeteredCommands counter = new MeteredCommands(meter, device, null);
      commands.forEach(command -> command.submitTo(counter));
      depth.add(commands.size());
    }
  }

  long depth() {
    AtomicLong commands = new AtomicLong();
    whileLive(() -> commands.set(depth.read()));
    return commands.get();
  }

  /** Runs the actions whose work is over. */
  void retire() {
    if (retirements.isEmpty()) {
      return;
    }
    List<Runnable> due = new ArrayList<>();
    whileOpen(
        () -> {
          while (!retirements.isEmpty() && isOver(retirements.element().position())) {
            due.add(retirements.remove().action());
          }
        });
    due.forEach(Runnable::run);
  }

  /** Lets go of the driver's idle queue, before another driver takes over. The gate is shut. */
  void detach() {
    Queue old = queue;
    if (old != null) {
      long last = base + old.mark();
      isOver(last);
      base = last + 1;
      queue = null;
    }
  }

  /** Lets go of the queue of a driver that has gone. */
  void disown() {
    queue = null;
  }

  /** Does {@link #whileOpen} unless the queue has gone. */
  private void whileLive(Runnable action) {
    whileOpen(
        () -> {
          if (!finished) {
            action.run();
          }
        });
  }

  /** Runs an action inside the gate and under the lock, unless the device has gone. */
  private void whileOpen(Runnable action) {
    slot.ifStillOpen(
        device,
        () -> {
          lock.lock();
          try {
            action.run();
          } finally {
            lock.unlock();
          }
        });
  }

  private long mark() {
    return base + driverQueue().mark();
  }

  private void issue(Command command, Queue target) {
    command.submitTo(device.metered(target));
    if (slot.meter() != null) {
      depth.add(1);
    }
  }

  private void release() {
    Queue target;
    long mark;
    lock.lock();
    try {
      if (closed) {
        return;
      }
      closed = true;
      target = driverQueue();
      mark = target.mark();
    } finally {
      lock.unlock();
    }
    try {
      target.await(mark, Long.MAX_VALUE);
    } catch (OffloadException failed) {
      failure = failed;
    }
    lock.lock();
    try {
      finished = true;
      queue = null;
    } finally {
      lock.unlock();
    }
    device.queues().takeBack(target, failure == null && priority == Priority.NORMAL);
    device.workQueues().remove(this);
  }

  private boolean isReached(long position, long timeoutNanos) {
    Queue target = queue;
    OffloadException failed = failure;
    if (target == null || position < base || finished) {
      if (failed != null) {
        throw failed;
      }
      return true;
    }
    try {
      return target.await(position - base, timeoutNanos);
    } catch (OffloadException cause) {
      failure = failed == null ? slot.counting(cause) : cause;
      device.checkForFault();
      throw cause;
    }
  }

  private boolean isOver(long position) {
    try {
      return isReached(position, 0);
    } catch (OffloadException nothingMoreWillRun) {
      return true;
    }
  }

  private Queue driverQueue() {
    Queue target = queue;
    if (target == null) {
      queue = target = device.queues().borrow(priority);
    }
    return target;
  }

  private Queue begin() {
    slot.enter(device);
    lock.lock();
    try {
      OffloadException failed = failure;
      if (closed) {
        throw new OffloadException(ErrorCode.INVALID_QUEUE, "the queue is closed");
      }
      if (failed != null) {
        throw failed;
      }
      return driverQueue();
    } catch (Throwable refused) {
      end();
      throw refused;
    }
  }

  private void endSubmission(Queue target) {
    Long oldest = null;
    try {
      target.flush();
      if (++commandsInWindow == COMMANDS_PER_WINDOW) {
        commandsInWindow = 0;
        windows.add(base + target.mark());
        oldest = windows.size() > MAX_WINDOWS ? windows.remove() : null;
      }
    } finally {
      end();
    }
    if (oldest != null && CALLING.get() == null) {
      await(oldest, Long.MAX_VALUE);
    }
  }

  private void end() {
    lock.unlock();
    slot.leave();
  }
}
