package dev.gantry.core.queue;

import dev.gantry.OffloadException;
import dev.gantry.Priority;
import dev.gantry.core.concurrent.Deadline;
import dev.gantry.core.concurrent.Releases;
import dev.gantry.core.memory.MemoryPool;
import dev.gantry.core.observe.LongWork;
import dev.gantry.core.observe.Meter;
import dev.gantry.core.observe.MeteredCommands;
import dev.gantry.core.observe.Stopwatch;
import dev.gantry.core.program.Command;
import dev.gantry.spi.Commands;
import dev.gantry.spi.Queue;
import dev.gantry.spi.Timing;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** All the queues of one open device, and the releases that wait for queued work. */
public final class DeviceQueues {
  final QueueDevice device;
  final MemoryPool pinned;
  final QueuePool pool;
  final NativeBatches batches;

  private final Set<WorkQueue> open = ConcurrentHashMap.newKeySet();
  private final PendingReleases releases = new PendingReleases();

  public DeviceQueues(QueueDevice device, MemoryPool pinned) {
    this.device = device;
    this.pinned = pinned;
    pool = new QueuePool(device);
    batches = new NativeBatches(device);
  }

  public WorkQueue newQueue(Priority priority) {
    return newQueue(priority, QueueOwner.PROGRAM);
  }

  public WorkQueue newQueue(Priority priority, QueueOwner tenant) {
    device.enter();
    WorkQueue queue;
    try {
      queue = new WorkQueue(this, priority, tenant);
      open.add(queue);
    } finally {
      device.leave();
    }
    try {
      // It counts itself first, so that of two threads at the limit not both get by.
      tenant.requireRoomFor(() -> open.stream().filter(each -> each.tenant.equals(tenant)).count());
    } catch (OffloadException refused) {
      queue.close();
      throw refused;
    }
    return queue;
  }

  /**
   * Submits a command to a borrowed queue and waits for it. The caller is inside the gate.
   *
   * @param watch times the command by the device's clock, if there is one
   * @param checkpoint is one that the command sets
   */
  public void submitAndWait(
      Command command, @Nullable Stopwatch watch, @Nullable Checkpoint checkpoint) {
    Queue queue = pool.borrow(Priority.NORMAL);
    try {
      if (checkpoint != null) {
        checkpoint.attach(queue);
      }
      Timing timing = watch == null ? null : device.timing();
      if (watch == null || timing == null) {
        command.submitTo(metered(queue));
      } else {
        watch.stampStart(queue, timing);
        command.submitTo(metered(queue));
        watch.stampEnd(queue, timing);
      }
    } finally {
      finishAndReturn(queue, checkpoint);
    }
  }

  /** Returns what counts commands on their way to a target, or the target if nobody watches. */
  public Commands metered(Commands target) {
    Meter meter = device.meter();
    return meter == null ? target : new MeteredCommands(meter, device.timing(), target);
  }

  /**
   * Releases something of this device once its last uses are over. It does not wait.
   *
   * @param release runs inside the gate, and not at all if the device has gone by then
   * @param afterwards runs in either case
   */
  public void releaseAfter(LastUses uses, Runnable release, Runnable afterwards) {
    releases.add(uses, () -> Releases.all(() -> device.ifStillOpen(release), afterwards));
  }

  public void releaseAfter(LastUses uses, Runnable release) {
    releases.add(uses, () -> device.ifStillOpen(release));
  }

  /** Runs the releases whose work is over, without waiting. */
  public void reclaim() {
    releases.poll();
  }

  /** Releases the driver's form of a batch that no work uses any more. Call it inside the gate. */
  public void forget(Command batch) {
    batches.forget(batch);
  }

  public int count() {
    return open.size();
  }

  /** Returns how many commands are unfinished, while the device has a meter. */
  public long depth() {
    return open.stream().mapToLong(WorkQueue::depth).sum();
  }

  /**
   * Returns the kernels that have held up a queue since the previous call, while it has a meter.
   */
  public List<LongWork> lastingWork() {
    return open.stream().map(WorkQueue::lastingWork).filter(Objects::nonNull).toList();
  }

  /** Returns whether every queue got to the end of its work so far, or failed, by the deadline. */
  public boolean awaitIdle(Deadline deadline) {
    return open.stream().allMatch(queue -> queue.awaitIdle(deadline));
  }

  /** Runs all that has waited for work that is over. It does not wait. */
  public void retire() {
    Releases.all(() -> Releases.each(open, WorkQueue::retire), releases::poll);
  }

  /**
   * Gives the driver's queues back, as it is about to go. The device is at rest and has been {@link
   * #retire}d. A {@link WorkQueue} that is used again gets a queue of the next driver's.
   */
  public void releaseDriverQueues() {
    open.forEach(WorkQueue::detach);
    Releases.all(pool::close, batches::close);
  }

  /** Drops the objects of a driver that has gone. Its queues' work is over. */
  public void disown() {
    open.forEach(WorkQueue::disown);
    pool.disown();
    batches.disown();
  }

  /** Settles the releases that still wait, once the gate refuses this device for good. */
  public void deviceGone() {
    releases.deviceGone();
  }

  void remove(WorkQueue closed) {
    open.remove(closed);
  }

  private void finishAndReturn(Queue queue, @Nullable Checkpoint checkpoint) {
    boolean sound = false;
    try {
      sound = queue.await(queue.mark(), Long.MAX_VALUE);
    } catch (OffloadException failure) {
      device.queueFailed(failure);
      throw failure;
    } finally {
      if (checkpoint != null) {
        checkpoint.end();
      }
      pool.takeBack(queue, sound);
    }
  }
}
