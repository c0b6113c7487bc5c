package dev.gantry.core;

import java.util.ArrayList;
import java.util.List;

/** A graph that is ready to replay. Lane 0 is the caller's queue; the graph owns the others. */
public final class CommandGraph {
  private static final int MAX_LANES = 4;

  private final DeviceSlot slot;
  private final OpenDevice device;
  private final GraphPlan plan;

  /** Guarded by this. */
  private final List<WorkQueue> lanes = new ArrayList<>();

  public CommandGraph(DeviceSlot slot, List<GraphPlan.Node> nodes) {
    this.slot = slot;
    device = slot.enter();
    slot.leave();
    plan = new GraphPlan(nodes, Math.clamp(slot.info().computeUnits(), 1, MAX_LANES));
    while (lanes.size() < plan.laneCount() - 1) {
      lanes.add(new WorkQueue(slot));
    }
  }

  /** Runs the graph after the queue's earlier work and before its later work. */
  public synchronized void replay(WorkQueue queue) {
    if (!lanes.isEmpty() && !queue.isIdle()) {
      long start = queue.position();
      lanes.forEach(lane -> lane.waitFor(queue, start));
    }
    for (GraphPlan.Batch batch : plan.batches) {
      WorkQueue lane = lane(batch.lane, queue);
      for (GraphPlan.Batch awaited : batch.awaited) {
        lane.waitFor(lane(awaited.lane, queue), awaited.position);
      }
      lane.withQueue(target -> device.batches().submit(batch, target));
      batch.position = batch.isAwaited ? lane.position() : 0;
    }
    lanes.forEach(lane -> queue.waitFor(lane, lane.position()));
  }

  /** Waits for the replays that are under way on its own lanes. */
  public synchronized void close() {
    lanes.forEach(WorkQueue::close);
    slot.pendingWork()
        .afterwards(
            () -> slot.ifStillOpen(device, () -> plan.batches.forEach(device.batches()::forget)));
  }

  private WorkQueue lane(int number, WorkQueue queue) {
    return number == 0 ? queue : lanes.get(number - 1);
  }
}
