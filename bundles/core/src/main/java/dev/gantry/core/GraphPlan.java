package dev.gantry.core;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a graph into chains, spreads those over lanes, and joins what follows each other on a lane
 * into batches. A batch is cut only where it has to wait for another lane, or is waited for.
 */
public final class GraphPlan {
  private static final int MAX_BATCH_COMMANDS = 256;

  /** A command, with the positions of the earlier nodes that it depends on. */
  public record Node(Command command, List<Integer> dependences) {}

  /** Commands for one lane, which start after the batches of other lanes that it awaits. */
  static final class Batch {
    final int lane;
    final List<Command> commands = new ArrayList<>();
    final List<Batch> awaited = new ArrayList<>();

    /** Its kernels that may call the host, one for each image. */
    final List<LoadedKernel> callers = new ArrayList<>();

    boolean isAwaited;

    /** Where its lane stood after it, during a replay. */
    long position;

    Batch(int lane) {
      this.lane = lane;
    }
  }

  /** In an order in which they can be submitted. */
  final List<Batch> batches = new ArrayList<>();

  private final @Nullable Batch[] open;
  private final int[] loads;

  /** For each pair of lanes, the last node of the second that the first has waited for. */
  private final int[][] known;

  private final List<Batch> batchOfNode = new ArrayList<>();
  private final BitSet continued = new BitSet();

  GraphPlan(List<Node> nodes, int maxLanes) {
    open = new Batch[maxLanes];
    loads = new int[maxLanes];
    known = new int[maxLanes][maxLanes];
    for (int[] row : known) {
      Arrays.fill(row, -1);
    }
    nodes.forEach(this::place);
    for (int lane = 0; lane < maxLanes; lane++) {
      cut(lane);
    }
  }

  /** Lanes are used from 0 up. */
  int laneCount() {
    return (int) Math.max(1, IntStream.of(loads).filter(load -> load > 0).count());
  }

  private void place(Node node) {
    int lane = laneOf(node);
    List<Batch> awaited = new ArrayList<>();
    for (int dependence : node.dependences()) {
      Batch other = batchOfNode.get(dependence);
      if (other.lane != lane && dependence > known[lane][other.lane]) {
        known[lane][other.lane] = dependence;
        other.isAwaited = true;
        awaited.add(other);
        if (other.equals(open[other.lane])) {
          cut(other.lane);
        }
      }
    }
    Batch batch = open[lane];
    if (batch == null || !awaited.isEmpty() || batch.commands.size() == MAX_BATCH_COMMANDS) {
      cut(lane);
      open[lane] = batch = new Batch(lane);
      batch.awaited.addAll(awaited);
    }
    batch.commands.add(node.command());
    LoadedKernel caller = KernelLaunch.callerIn(node.command());
    if (caller != null
        && batch.callers.stream().noneMatch(other -> Objects.equals(other.calls, caller.calls))) {
      batch.callers.add(caller);
    }
    batchOfNode.add(batch);
    loads[lane]++;
  }

  /**
   * A node continues a chain that ends in one of its dependences, or starts one on the emptiest
   * lane.
   */
  private int laneOf(Node node) {
    for (int dependence : node.dependences()) {
      if (!continued.get(dependence)) {
        continued.set(dependence);
        return batchOfNode.get(dependence).lane;
      }
    }
    int emptiest = 0;
    for (int lane = 1; lane < loads.length; lane++) {
      emptiest = loads[lane] < loads[emptiest] ? lane : emptiest;
    }
    return emptiest;
  }

  private void cut(int lane) {
    Batch batch = open[lane];
    if (batch != null) {
      batches.add(batch);
      open[lane] = null;
    }
  }
}
