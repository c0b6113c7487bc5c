package dev.gantry.driver.amdgpu;

import dev.gantry.Priority;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Gives a stream that has nothing under way the least busy of a few queues of its priority. */
final class HardwareQueues {
  /** Queues go to the command processor's pipes in the order of their making. */
  private static final int PIPES = 4;

  /** Work on the queue itself counts this much more than work on its pipe. */
  private static final int OWN_WEIGHT = 4;

  private final Agent agent;
  private final Tuning tuning;
  private final Faults faults;
  private final long limit;
  private final long packets;
  private final AtomicInteger underWay = new AtomicInteger();

  // Guarded by this.
  private final Map<Priority, List<HardwareQueue>> byPriority = new HashMap<>();
  private final List<HardwareQueue> all = new ArrayList<>();
  private int turn;

  HardwareQueues(Agent agent, Tuning tuning, Faults faults) {
    this.agent = agent;
    this.tuning = tuning;
    this.faults = faults;
    limit = Math.clamp(agent.number(HsaAbi.HSA_AGENT_INFO_QUEUES_MAX), 1, tuning.queues);
    packets =
        Math.clamp(
            Long.highestOneBit(2L * tuning.queuePackets - 1),
            agent.number(HsaAbi.HSA_AGENT_INFO_QUEUE_MIN_SIZE),
            agent.number(HsaAbi.HSA_AGENT_INFO_QUEUE_MAX_SIZE));
  }

  /** The stream's previous queue stays its choice unless another is less busy. */
  HardwareQueue choose(Priority priority, @Nullable HardwareQueue previous) {
    return previous != null && (!tuning.tracksDepth || previous.depth.get() == 0)
        ? previous
        : search(priority, previous);
  }

  /** Tells whether no queue has a command that is not known to be done. */
  boolean areIdle() {
    return underWay.get() == 0;
  }

  void count(HardwareQueue queue, int commands) {
    queue.depth.addAndGet(commands);
    underWay.addAndGet(commands);
  }

  /** Up to version 6.3, ROCr waits for ever to destroy a queue that has met a memory fault. */
  synchronized void close() {
    if (faults.fault() == null) {
      all.forEach(HardwareQueue::close);
    }
  }

  private synchronized HardwareQueue search(Priority priority, @Nullable HardwareQueue previous) {
    List<HardwareQueue> candidates = byPriority.computeIfAbsent(priority, _ -> new ArrayList<>());
    HardwareQueue best = previous;
    for (HardwareQueue queue : candidates) {
      best = best == null || load(queue) < load(best) ? queue : best;
    }
    if (candidates.size() < limit
        && (best == null || !tuning.tracksDepth || best.depth.get() > 0)) {
      HardwareQueue made =
          new HardwareQueue(agent.handle, packets, priority, all.size() % PIPES, faults);
      all.add(made);
      candidates.add(made);
      return made;
    }
    return tuning.tracksDepth && best != null
        ? best
        : candidates.get(Math.floorMod(turn++, candidates.size()));
  }

  private long load(HardwareQueue queue) {
    long load = (long) OWN_WEIGHT * queue.depth.get();
    for (HardwareQueue other : all) {
      load += tuning.tracksPipes && other.pipe == queue.pipe ? other.depth.get() : 0;
    }
    return load;
  }
}
