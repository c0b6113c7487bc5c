package dev.gantry.core.graph;

import dev.gantry.OffloadException;
import dev.gantry.Priority;
import dev.gantry.core.queue.DeviceQueues;
import dev.gantry.core.queue.LastUses;
import dev.gantry.core.queue.QueueOwner;
import dev.gantry.core.queue.WorkQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * A graph that is ready to replay. Track 0 is the caller's queue; the graph owns the others.
 * Joining tracks costs microseconds, so some replays are timed, and a brief graph stays on one
 * track.
 */
public final class CommandGraph {
  private static final int MAX_TRACKS = 4;
  private static final int REPLAYS_PER_TIMING = 16;
  private static final long BRIEF_NANOS = 30_000;

  private final DeviceQueues queues;
  private final GraphPlan spread;
  private final GraphPlan single;
  private final List<LastUses> used;
  private final LastUses ownUses = new LastUses();

  // Guarded by this.
  private final List<WorkQueue> tracks = new ArrayList<>();
  private long replays;

  private volatile boolean brief;

  /**
   * Plans a graph for a device.
   *
   * @param used that of each buffer and program of the nodes; every replay is noted in them
   */
  public CommandGraph(
      DeviceQueues queues,
      QueueOwner tenant,
      int computeUnits,
      List<GraphPlan.Node> nodes,
      List<LastUses> used) {
    this.queues = queues;
    this.used = List.copyOf(used);
    spread = new GraphPlan(nodes, Math.clamp(computeUnits, 1, MAX_TRACKS));
    single = new GraphPlan(nodes, 1);
    try {
      while (tracks.size() < spread.trackCount() - 1) {
        tracks.add(queues.newQueue(Priority.NORMAL, tenant));
      }
    } catch (OffloadException refused) {
      tracks.forEach(WorkQueue::close);
      throw refused;
    }
  }

  /** Runs the graph after the queue's earlier work and before its later work. */
  public synchronized void replay(WorkQueue queue) {
    if (tracks.isEmpty() || ++replays % REPLAYS_PER_TIMING != 0) {
      submit(queue);
      return;
    }
    AtomicLong startNanos = new AtomicLong();
    long limitNanos = brief ? BRIEF_NANOS * (tracks.size() + 1) : BRIEF_NANOS;
    queue.stamp(startNanos::set);
    submit(queue);
    queue.stamp(nanos -> brief = nanos - startNanos.get() < limitNanos);
  }

  /** Waits for the replays that are under way on its own tracks. */
  public synchronized void close() {
    tracks.forEach(WorkQueue::close);
    queues.releaseAfter(
        ownUses,
        () ->
            Stream.concat(spread.batches.stream(), single.batches.stream())
                .forEach(queues::forget));
  }

  private void submit(WorkQueue queue) {
    try {
      if (brief || tracks.isEmpty()) {
        submitBatches(single, queue);
      } else {
        submitSpread(queue);
      }
    } finally {
      noteUses(queue);
    }
  }

  private void submitSpread(WorkQueue queue) {
    try {
      if (!queue.isIdle()) {
        long start = queue.position();
        tracks.forEach(track -> track.join(queue, start));
      }
      submitBatches(spread, queue);
      tracks.forEach(track -> queue.join(track, track.position()));
    } finally {
      // If the caller's queue fails, it does not wait for these.
      tracks.forEach(this::noteUses);
    }
  }

  private void submitBatches(GraphPlan plan, WorkQueue queue) {
    for (GraphPlan.Batch batch : plan.batches) {
      WorkQueue track = track(batch.track, queue);
      for (GraphPlan.Batch awaited : batch.awaited) {
        track.join(track(awaited.track, queue), awaited.position);
      }
      track.submitBatch(batch, batch.commands, batch.callers);
      batch.position = batch.isAwaited ? track.position() : 0;
    }
  }

  private void noteUses(WorkQueue queue) {
    ownUses.note(queue);
    for (LastUses uses : used) {
      uses.note(queue);
    }
  }

  private WorkQueue track(int number, WorkQueue queue) {
    return number == 0 ? queue : tracks.get(number - 1);
  }
}
