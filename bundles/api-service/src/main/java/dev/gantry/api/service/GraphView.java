package dev.gantry.api.service;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.api.Buffer;
import dev.gantry.api.Graph;
import dev.gantry.api.Launch;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.graph.CommandGraph;
import dev.gantry.core.graph.GraphPlan;
import dev.gantry.core.program.Command;
import dev.gantry.core.queue.LastUses;
import dev.gantry.core.queue.WorkQueue;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Records a graph, and has core plan it at the first replay. */
final class GraphView implements Graph {
  private record NodeView(GraphView graph, int position) implements Node {}

  private final DeviceView view;
  private final Lifetime lifetime;

  // Guarded by this.
  private final List<GraphPlan.Node> nodes = new ArrayList<>();
  private final Set<Lifetime> used = new LinkedHashSet<>();
  private Lifetime[] uses = {};
  private @Nullable CommandGraph planned;

  /** The opening of the device that its nodes' buffers and kernels are of, if it has any. */
  private @Nullable OpenDevice opened;

  GraphView(DeviceView view) {
    this.view = view;
    lifetime = view.lifetime.own("the graph", this::release);
  }

  @Override
  public Node copy(Buffer destination, Buffer source, Node... after) {
    BufferView to = BufferView.of(destination);
    BufferView from = BufferView.of(source);
    Command command = to.copyOf(from).commandOn(view.slot);
    if (command == null) {
      throw new OffloadException(
          ErrorCode.INVALID_DEVICE,
          "a graph of " + view + " cannot copy from " + from.device() + " to " + to.device());
    }
    return add(command, after, to.lifetime, from.lifetime);
  }

  @Override
  public Node fill(Buffer destination, byte value, Node... after) {
    BufferView to = BufferView.of(destination);
    view.requireOwn(to.device(), "the buffer");
    return add(commands -> commands.fill(to.address, value, to.sizeBytes()), after, to.lifetime);
  }

  @Override
  public Node launch(Launch launch, Node... after) {
    BoundLaunch bound = BoundLaunch.on(view, launch);
    return add(bound, after, bound.uses);
  }

  @Override
  public void close() {
    lifetime.close();
  }

  void replay(DeviceView queueDevice, WorkQueue queue) {
    queueDevice.requireOwn(view, "the graph");
    CommandGraph graph = plan();
    Lifetime.using(uses, () -> graph.replay(queue));
  }

  private synchronized CommandGraph plan() {
    requireUsable();
    if (planned == null) {
      List<LastUses> queued = used.stream().map(each -> each.queued).toList();
      planned =
          new CommandGraph(
              view.slot.queues(), view.tenant, view.info().computeUnits(), nodes, queued);
      used.add(lifetime);
      uses = used.toArray(new Lifetime[0]);
    }
    return planned;
  }

  private synchronized Node add(Command command, Node[] after, Lifetime... lifetimes) {
    requireUsable();
    if (planned != null) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT, "a graph cannot change once it has been replayed");
    }
    List<Integer> dependences = new ArrayList<>();
    for (Node node : after) {
      NodeView earlier = Lifetime.cast(NodeView.class, node, "the node");
      if (!earlier.graph().equals(this)) {
        throw new OffloadException(ErrorCode.INVALID_ARGUMENT, "the node is of another graph");
      }
      dependences.add(earlier.position());
    }
    nodes.add(new GraphPlan.Node(command, dependences));
    used.addAll(List.of(lifetimes));
    return new NodeView(this, nodes.size() - 1);
  }

  /** A driver that comes after a lost one knows none of the graph's addresses. */
  private void requireUsable() {
    lifetime.requireOpen();
    OpenDevice current = view.slot.peek();
    if (opened != null && !opened.equals(current)) {
      throw view.slot.gone();
    }
    opened = current;
  }

  private synchronized void release() {
    if (planned != null) {
      planned.close();
    }
  }
}
