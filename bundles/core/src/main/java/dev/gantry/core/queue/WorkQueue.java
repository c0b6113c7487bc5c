package dev.gantry.core.queue;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.Priority;
import dev.gantry.core.concurrent.Backoff;
import dev.gantry.core.concurrent.Deadline;
import dev.gantry.core.concurrent.WorkUnderWay;
import dev.gantry.core.observe.LongWork;
import dev.gantry.core.observe.Meter;
import dev.gantry.core.observe.MeteredCommands;
import dev.gantry.core.program.Command;
import dev.gantry.core.program.KernelLaunch;
import dev.gantry.core.program.LoadedKernel;
import dev.gantry.spi.Queue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A program's queue. Any thread may use it, and it survives an update of its driver. A position
 * stands for all that was submitted before it was taken.
 */
public final class WorkQueue {
  /** A submitter that is this far ahead of the device waits, so that memory stays bounded. */
  private static final int COMMANDS_PER_WINDOW = 4096;

  private static final int MAX_WINDOWS = 8;

  /** Stands for a position that can no longer be taken. It is over if the device ended at rest. */
  private static final long OF_GONE_DEVICE = Retirements.NONE - 1;

  /** The queue whose host function this thread is running. */
  private static final ThreadLocal<@Nullable WorkQueue> RUNNING = new ThreadLocal<>();

  final DeviceQueues owner;
  final QueueOwner tenant;

  private final QueueDevice device;
  private final Priority priority;
  private final QueueProgress progress;

  /**
   * Lets one thread at a time submit, as drivers require, and guards the fields below. It is taken
   * inside the gate, and never held while waiting.
   */
  private final ReentrantLock lock = new ReentrantLock();

  private final Milestones milestones = new Milestones();
  private final ArrayDeque<Long> windows = new ArrayDeque<>();
  private final QueueDepth depth = new QueueDepth(this::markEvenIfFailed, this::isOver);

  /** The releases of other queues that this one waits for. They join the next position. */
  private final List<Runnable> untilNextPosition = new ArrayList<>();

  private final AtomicLong submissions = new AtomicLong();
  private long lastPosition;
  private boolean closed;

  /** The caller is inside the gate. */
  WorkQueue(DeviceQueues owner, Priority priority, QueueOwner tenant) {
    this.tenant = tenant;
    this.owner = owner;
    this.priority = priority;
    device = owner.device;
    progress = new QueueProgress(device);
    progress.switchTo(new DriverQueue(owner.pool, priority, 0));
  }

  public void submit(Command command) {
    LoadedKernel caller = KernelLaunch.callerIn(command);
    if (caller != null) {
      submitWithRpc(List.of(caller), target -> issue(command, target));
      return;
    }
    Queue target = beginSubmission();
    try {
      issue(command, target);
    } finally {
      endSubmission(target);
    }
  }

  /**
   * Submits several commands as one, in the driver's native form if it has one. That form is kept
   * until {@link DeviceQueues#forget}.
   *
   * @param callers the batch's kernels that may call the host, one for each image
   */
  public void submitBatch(Command batch, List<Command> commands, List<LoadedKernel> callers) {
    Consumer<Queue> submission =
        target -> {
          owner.batches.submit(batch, target);
          Meter meter = device.meter();
          if (meter != null) {
            batch.submitTo(new MeteredCommands(meter, null, null));
            depth.add(
                commands.size(),
                commands.stream().flatMap(each -> kernelsOf(each).stream()).toList());
          }
        };
    if (callers.isEmpty()) {
      withQueue(submission);
    } else {
      submitWithRpc(callers, submission);
    }
  }

  /** Runs a function in its turn. If it throws, the queue fails. */
  public void callHost(Runnable function) {
    withQueue(target -> submitLengthy(() -> target.callHost(() -> runHostFunction(function))));
  }

  /** Tells a receiver when the queue got here, by the time that a later position is reached. */
  public void stamp(LongConsumer receiver) {
    withQueue(target -> MeteredCommands.stamp(target, device.timing(), receiver));
  }

  /** Holds back later work until another queue, of any device, has reached a position. */
  public void waitFor(WorkQueue other, long position) {
    if (!other.owner.equals(owner)) {
      callHost(() -> other.await(position, Long.MAX_VALUE));
    } else if (!other.equals(this)) {
      withQueue(target -> submitLengthy(() -> holdBack(target, other, position)));
    }
  }

  /** A cheaper {@link #waitFor} within one piece of work, for another queue of the same device. */
  public void join(WorkQueue other, long position) {
    withQueue(target -> holdBack(target, other, position));
  }

  /** Gives the driver's own queue to an action that submits to it and does not keep it. */
  public void withQueue(Consumer<Queue> action) {
    Queue target = beginSubmission();
    try {
      action.accept(target);
    } finally {
      endSubmission(target);
    }
  }

  public long position() {
    device.enter();
    lock.lock();
    try {
      requireUsable();
      return mark();
    } finally {
      unlockAndLeave();
    }
  }

  /** Returns whether the position was reached in time, or throws what made the queue fail first. */
  public boolean await(long position, long timeoutNanos) {
    boolean ownFunction = equals(RUNNING.get());
    boolean reached;
    try {
      reached = progress.awaitFor(tenant, position, ownFunction ? 0 : timeoutNanos);
    } finally {
      retire();
    }
    if (!reached && timeoutNanos > 0 && ownFunction) {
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

  /** Runs an action once the work so far is over: now, or on whichever thread notices. */
  public void afterwards(Runnable action) {
    whenOver(positionAfter(submissions.get()), action);
  }

  /**
   * Refuses more work, waits for the work so far, and lets go of the driver's queue. Every thread
   * that closes it waits, unless its owner is overdue. A failure of that work is thrown by the
   * waits, and not here.
   */
  public void close() {
    if (equals(RUNNING.get())) {
      throw new OffloadException(
          ErrorCode.INVALID_QUEUE, "a host function cannot close the queue that runs it");
    }
    device.ifStillOpen(
        () -> {
          long end = refuseMoreWork();
          if (progress.awaitOverFor(tenant, end)) {
            letGo();
            retire();
          } else {
            whenOver(end, () -> device.ifStillOpen(this::letGo));
          }
        });
  }

  long submissions() {
    return submissions.get();
  }

  /** Returns a position at which a submission is over, and takes one if there is none yet. */
  long positionAfter(long submission) {
    if (!device.tryEnter()) {
      return OF_GONE_DEVICE;
    }
    lock.lock();
    try {
      long known = milestones.positionAfter(submission);
      return known != Milestones.NONE ? known : markEvenIfFailed();
    } finally {
      unlockAndLeave();
    }
  }

  boolean isOver(long position) {
    return progress.awaitOver(position, 0);
  }

  boolean isFinished() {
    return progress.isFinished();
  }

  void whenOver(long position, Runnable action) {
    progress.whenOver(position, action);
    retire();
  }

  void retire() {
    progress.retire();
  }

  /** Returns whether the work so far was over by the deadline, others' work on its stream too. */
  boolean awaitIdle(Deadline deadline) {
    if (!device.tryEnter()) {
      return isFinished();
    }
    try {
      // A submitter that is stuck in the driver keeps the lock.
      for (int attempt = 0; !lock.tryLock(); attempt = Backoff.pause(attempt)) {
        if (deadline.hasPassed()) {
          return false;
        }
      }
      long end;
      try {
        end = markEvenIfFailed();
      } finally {
        lock.unlock();
      }
      return progress.awaitOver(end, deadline.remainingNanos());
    } finally {
      device.leave();
    }
  }

  long depth() {
    if (!device.tryEnter()) {
      return 0;
    }
    lock.lock();
    try {
      return depth.read();
    } finally {
      unlockAndLeave();
    }
  }

  /** A submitter that is stuck in the driver keeps the lock, and must not hold up the watch. */
  @Nullable LongWork lastingWork() {
    if (!device.tryEnter()) {
      return null;
    }
    if (!lock.tryLock()) {
      device.leave();
      return null;
    }
    try {
      return depth.look(tenant.name());
    } finally {
      unlockAndLeave();
    }
  }

  /** Forgets the driver's idle queue, which the pool then closes. The device is at rest. */
  void detach() {
    progress.switchTo(null);
  }

  /** Forgets the idle queue of a driver that has gone. */
  void disown() {
    progress.finish();
  }

  private void runHostFunction(Runnable function) {
    RUNNING.set(this);
    try {
      WorkUnderWay.during(function);
    } catch (Throwable thrown) {
      throw OffloadException.from(thrown).within("a host function failed");
    } finally {
      RUNNING.remove();
    }
  }

  /** Does {@link #withQueue} for work in which these kernels may call the host. */
  private void submitWithRpc(List<LoadedKernel> callers, Consumer<Queue> action) {
    List<QueuedRpc> begun = new ArrayList<>();
    try {
      withQueue(
          target -> {
            callers.forEach(kernel -> begun.add(new QueuedRpc(kernel)));
            action.accept(target);
            begun.forEach(rpc -> target.callHost(rpc::finish));
          });
    } finally {
      if (!begun.isEmpty()) {
        afterwards(() -> begun.forEach(QueuedRpc::abandon));
      }
    }
  }

  private void issue(Command command, Queue target) {
    command.submitTo(owner.metered(target));
    if (device.meter() != null) {
      depth.add(1, kernelsOf(command));
    }
  }

  private static List<String> kernelsOf(Command command) {
    return command instanceof KernelLaunch launch ? List.of(launch.kernel().name()) : List.of();
  }

  /** It may take any time, so the release of what came before must not wait for it. */
  private void submitLengthy(Runnable submission) {
    if (!milestones.covers(submissions.get())) {
      mark();
    }
    if (device.meter() == null) {
      submission.run();
    } else {
      depth.around(submission);
    }
  }

  /** The driver may use the other's queue until this one has got past the wait. */
  private void holdBack(Queue target, WorkQueue other, long position) {
    DriverQueue awaited = other.progress.acquire();
    if (awaited == null) {
      return;
    }
    try {
      if (position >= awaited.base) {
        target.waitFor(awaited.queue, position - awaited.base);
      }
    } finally {
      untilNextPosition.add(() -> device.ifStillOpen(awaited::release));
    }
  }

  /** Takes a position. The caller holds the lock. */
  private long mark() {
    DriverQueue current = progress.current();
    if (current != null) {
      lastPosition = current.mark();
    }
    milestones.add(submissions.get(), lastPosition);
    if (!untilNextPosition.isEmpty()) {
      untilNextPosition.forEach(release -> progress.whenOver(lastPosition, release));
      untilNextPosition.clear();
    }
    return lastPosition;
  }

  /** Likewise for a release, which must not fail. Work that the driver cannot start never runs. */
  private long markEvenIfFailed() {
    try {
      return mark();
    } catch (OffloadException failure) {
      progress.fail(failure);
      return lastPosition;
    }
  }

  private long refuseMoreWork() {
    lock.lock();
    try {
      closed = true;
      return markEvenIfFailed();
    } finally {
      lock.unlock();
    }
  }

  /** Of several closers, the first to get here gives up this queue's share of the driver's. */
  private void letGo() {
    DriverQueue own;
    lock.lock();
    try {
      own = progress.current();
      progress.finish();
    } finally {
      lock.unlock();
    }
    owner.remove(this);
    if (own != null) {
      own.release();
    }
  }

  private void requireUsable() {
    if (closed) {
      throw new OffloadException(ErrorCode.INVALID_QUEUE, "the queue is closed");
    }
    progress.throwIfFailed();
  }

  private Queue beginSubmission() {
    device.enterToSubmit();
    lock.lock();
    try {
      requireUsable();
      DriverQueue current = progress.current();
      if (current == null) {
        current = new DriverQueue(owner.pool, priority, lastPosition + 1);
        progress.switchTo(current);
      }
      return current.queue;
    } catch (Throwable refused) {
      unlockAndLeave();
      throw refused;
    }
  }

  private void endSubmission(Queue target) {
    Long oldest = null;
    try {
      long count = submissions.getPlain() + 1;
      submissions.setRelease(count);
      target.flush();
      if (count % COMMANDS_PER_WINDOW == 0) {
        windows.add(mark());
        oldest = windows.size() > MAX_WINDOWS ? windows.remove() : null;
      }
    } finally {
      unlockAndLeave();
    }
    if (oldest != null && RUNNING.get() == null) {
      await(oldest, Long.MAX_VALUE);
    }
  }

  private void unlockAndLeave() {
    lock.unlock();
    device.leave();
  }
}
