package dev.gantry.core;

import dev.gantry.spi.Queue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A graph that is ready to replay. Lane 0 is the caller's queue; the graph owns the others. Joining
 * lanes costs microseconds, so some replays are timed, and a brief graph stays on one lane.
 */
public final class CommandGraph {
  private static final int MAX_LANES = 4;
  private static final int REPLAYS_PER_TIMING = 16;
  private static final long BRIEF_NANOS = 30_000;

  private final DeviceSlot slot;
  private final OpenDevice device;
  private final GraphPlan spread;
  private final GraphPlan single;

  // Guarded by this.
  private final List<WorkQueue> lanes = new ArrayList<>();
  private long replays;

  private volatile boolean brief;

  public CommandGraph(DeviceSlot slot, List<GraphPlan.Node> nodes) {
    this.slot = slot;
    device = slot.enter();
    slot.leave();
    spread = new GraphPlan(nodes, Math.clamp(slot.info().computeUnits(), 1, MAX_LANES));
    single = new GraphPlan(nodes, 1);
    while (lanes.size() < spread.laneCount() - 1) {
      lanes.add(new WorkQueue(slot));
    }
  }

  /** Runs the graph after the queue's earlier work and before its later work. */
  public synchronized void replay(WorkQueue queue) {
    if (lanes.isEmpty() || ++replays % REPLAYS_PER_TIMING != 0) {
      submit(queue);
      return;
    }
    AtomicLong startNanos = new AtomicLong();
    long limitNanos = brief ? BRIEF_NANOS * (lanes.size() + 1) : BRIEF_NANOS;
    queue.stamp(startNanos::set);
    submit(queue);
    queue.stamp(nanos -> brief = nanos - startNanos.get() < limitNanos);
  }

  /** Waits for the replays that are under way on its own lanes. */
  public synchronized void close() {
    lanes.forEach(WorkQueue::close);
    slot.releaseLater(
        device,
        () ->
            Stream.concat(spread.batches.stream(), single.batches.stream())
                .forEach(device.batches()::forget));
  }

  private void submit(WorkQueue queue) {
    if (brief || lanes.isEmpty()) {
      submitBatches(single, queue);
      return;
    }
    if (!queue.isIdle()) {
      long start = queue.position();
      lanes.forEach(lane -> lane.waitFor(queue, start));
    }
    submitBatches(spread, queue);
    lanes.forEach(lane -> queue.waitFor(lane, lane.position()));
  }

  private void submitBatches(GraphPlan plan, WorkQueue queue) {
    for (GraphPlan.Batch batch : plan.batches) {
      WorkQueue lane = lane(batch.lane, queue);
      for (GraphPlan.Batch awaited : batch.awaited) {
        lane.waitFor(lane(awaited.lane, queue), awaited.position);
      }
      Consumer<Queue> submission =
          target -> {
            device.batches().submit(batch, target);
            lane.count(batch.commands);
          };
      if (batch.callers.isEmpty()) {
        lane.withQueue(submission);
      } else {
        lane.submitServing(batch.callers, submission);
      }
      batch.position = batch.isAwaited ? lane.position() : 0;
    }
  }

  private WorkQueue lane(int number, WorkQueue queue) {
    return number == 0 ? queue : lanes.get(number - 1);
  }
}
