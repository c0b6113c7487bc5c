package dev.gantry.core.graph;

import dev.gantry.core.program.Command;
import dev.gantry.core.program.KernelLaunch;
import dev.gantry.core.program.LoadedKernel;
import dev.gantry.spi.Commands;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a graph into chains, spreads those over tracks (queues that run side by side), and joins
 * what follows each other on a track into batches. A batch is cut only where it has to wait for
 * another track, or is waited for.
 */
public final class GraphPlan {
  private static final int MAX_BATCH_COMMANDS = 256;

  /** A command, with the positions of the earlier nodes that it depends on. */
  public record Node(Command command, List<Integer> dependences) {}

  /** Commands for one track, which start after the batches of other tracks that it awaits. */
  static final class Batch implements Command {
    final int track;
    final List<Command> commands = new ArrayList<>();
    final List<Batch> awaited = new ArrayList<>();

    /** Its kernels that may call the host, one for each image. */
    final List<LoadedKernel> callers = new ArrayList<>();

    boolean isAwaited;

    /** Where its track stood after it, during a replay. */
    long position;

    Batch(int track) {
      this.track = track;
    }

    @Override
    public void submitTo(Commands target) {
      commands.forEach(command -> command.submitTo(target));
    }
  }

  /** In an order in which they can be submitted. */
  final List<Batch> batches = new ArrayList<>();

  private final @Nullable Batch[] open;
  private final int[] loads;

  /** For each pair of tracks, the last node of the second that the first has waited for. */
  private final int[][] known;

  private final List<Batch> batchOfNode = new ArrayList<>();
  private final BitSet continued = new BitSet();

  GraphPlan(List<Node> nodes, int maxTracks) {
    open = new Batch[maxTracks];
    loads = new int[maxTracks];
    known = new int[maxTracks][maxTracks];
    for (int[] row : known) {
      Arrays.fill(row, -1);
    }
    nodes.forEach(this::place);
    for (int track = 0; track < maxTracks; track++) {
      cut(track);
    }
  }

  /** Tracks are used from 0 up. */
  int trackCount() {
    return (int) Math.max(1, IntStream.of(loads).filter(load -> load > 0).count());
  }

  private void place(Node node) {
    int track = trackOf(node);
    List<Batch> awaited = new ArrayList<>();
    for (int dependence : node.dependences()) {
      Batch other = batchOfNode.get(dependence);
      if (other.track != track && dependence > known[track][other.track]) {
        known[track][other.track] = dependence;
        other.isAwaited = true;
        awaited.add(other);
        if (other.equals(open[other.track])) {
          cut(other.track);
        }
      }
    }
    Batch batch = open[track];
    if (batch == null || !awaited.isEmpty() || batch.commands.size() == MAX_BATCH_COMMANDS) {
      cut(track);
      open[track] = batch = new Batch(track);
      batch.awaited.addAll(awaited);
    }
    batch.commands.add(node.command());
    LoadedKernel caller = KernelLaunch.callerIn(node.command());
    if (caller != null
        && batch.callers.stream().noneMatch(other -> Objects.equals(other.rpc(), caller.rpc()))) {
      batch.callers.add(caller);
    }
    batchOfNode.add(batch);
    loads[track]++;
  }

  /**
   * A node continues a chain that ends in one of its dependences, or starts one on the emptiest
   * track.
   */
  private int trackOf(Node node) {
    for (int dependence : node.dependences()) {
      if (!continued.get(dependence)) {
        continued.set(dependence);
        return batchOfNode.get(dependence).track;
      }
    }
    int emptiest = 0;
    for (int track = 1; track < loads.length; track++) {
      emptiest = loads[track] < loads[emptiest] ? track : emptiest;
    }
    return emptiest;
  }

  private void cut(int track) {
    Batch batch = open[track];
    if (batch != null) {
      batches.add(batch);
      open[track] = null;
    }
  }
}
