package dev.gantry.tool.check;

import dev.gantry.DeviceProperty;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.tool.DataOperation;
import dev.gantry.spi.tool.Image;
import dev.gantry.spi.tool.MapItem;
import dev.gantry.spi.tool.Maps;
import dev.gantry.spi.tool.SourcePosition;
import dev.gantry.spi.tool.Storage;
import dev.gantry.spi.tool.Submit;
import dev.gantry.spi.tool.Tool;
import dev.gantry.spi.tool.ToolDevice;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;

/** Knows what lies in the workers' memory, and which kernels run there. */
final class Blocks implements Tool {
  private static final int MAX_ENDED = 256;

  /** A kernel that runs. */
  record Running(
      int worker, SourcePosition position, List<Submit.Argument> arguments, List<MapItem> items) {}

  private final NavigableMap<Long, Block> live = new ConcurrentSkipListMap<>();
  private final Set<Block> variables = ConcurrentHashMap.newKeySet();
  private final Map<Submit, Running> running = new ConcurrentHashMap<>();

  /** The latest first. Guarded by itself. */
  private final Deque<Block> ended = new ArrayDeque<>();

  static boolean isOfWorker(ToolDevice device) {
    return device.info().property(DeviceProperty.STANDS_IN_FOR_HOST) != 0;
  }

  @Override
  public void deviceLoad(Image image) {
    for (Storage variable : isOfWorker(image.device()) ? image.variables() : List.<Storage>of()) {
      Block block = new Block(variable.deviceAddress(), variable.sizeBytes(), variable, 0);
      live.put(block.begin, block);
      variables.add(block);
    }
  }

  @Override
  public void deviceUnload(Image image) {
    for (Storage variable : isOfWorker(image.device()) ? image.variables() : List.<Storage>of()) {
      Optional.ofNullable(live.remove(variable.deviceAddress())).ifPresent(variables::remove);
    }
  }

  @Override
  public void dataOperationEnd(DataOperation operation) {
    long address = operation.deviceAddress();
    if (operation.failed() || !isOfWorker(operation.device()) || !Library.isOnDevice(address)) {
      return;
    }
    switch (operation.kind()) {
      case ALLOCATE ->
          live.put(
              address,
              new Block(
                  address,
                  operation.sizeBytes(),
                  operation.storage().orElse(null),
                  operation.returnAddress()));
      case ATTACH -> holding(address).ifPresent(holder -> holder.pointers.add(address));
      default -> {}
    }
  }

  /** By the end of a deletion, another thread may have the address. */
  @Override
  public void dataOperationBegin(DataOperation operation) {
    Block block =
        operation.kind() == DataOperation.Kind.DELETE && isOfWorker(operation.device())
            ? live.remove(operation.deviceAddress())
            : null;
    if (block != null) {
      block.endedAt = operation.position();
      synchronized (ended) {
        ended.addFirst(block);
        if (ended.size() > MAX_ENDED) {
          ended.removeLast();
        }
      }
    }
  }

  @Override
  public void mapEnd(Maps maps) {
    if (maps.phase() == Maps.Phase.ENTER) {
      maps.target().setData(maps);
    }
  }

  @Override
  public void submitBegin(Submit submit) {
    if (isOfWorker(submit.device())) {
      List<MapItem> items =
          submit.target().isPresent() && submit.target().get().data() instanceof Maps maps
              ? maps.items()
              : List.of();
      running.put(
          submit,
          new Running(
              submit.device().info().index(), submit.position(), submit.arguments(), items));
    }
  }

  @Override
  public void submitEnd(Submit submit) {
    running.remove(submit);
  }

  Optional<Running> running(Submit submit) {
    return Optional.ofNullable(running.get(submit));
  }

  List<Running> runningIn(int worker) {
    return running.values().stream().filter(kernel -> kernel.worker == worker).toList();
  }

  /** Returns the position of a worker's kernel, if only one runs there. */
  SourcePosition kernelIn(int worker) {
    List<SourcePosition> positions =
        runningIn(worker).stream().map(Running::position).distinct().toList();
    return positions.size() == 1 ? positions.getFirst() : SourcePosition.UNKNOWN;
  }

  Collection<Block> all() {
    return live.values();
  }

  Optional<Block> holding(long address) {
    return Optional.ofNullable(live.floorEntry(address))
        .map(Map.Entry::getValue)
        .filter(block -> block.holds(address));
  }

  /** Returns the nearest block that has an address in it or in the unused bytes around it. */
  Optional<Block> near(long address) {
    return holding(address)
        .or(
            () ->
                Stream.of(live.floorEntry(address), live.ceilingEntry(address))
                    .filter(Objects::nonNull)
                    .map(Map.Entry::getValue)
                    .filter(block -> block.reaches(address))
                    .min(Comparator.comparingLong(block -> block.distanceTo(address))));
  }

  Optional<Block> endedAt(long address) {
    synchronized (ended) {
      return ended.stream().filter(block -> block.holds(address)).findFirst();
    }
  }

  /**
   * Returns what a kernel's clauses, its arguments and the variables lead to, the nearest first.
   */
  Set<Block> reachedBy(Running kernel) {
    Deque<Block> waiting = new ArrayDeque<>();
    kernel.items.forEach(item -> holding(item.storage().deviceAddress()).ifPresent(waiting::add));
    for (Submit.Argument argument : kernel.arguments) {
      if (Library.isOnDevice(argument.value())) {
        near(argument.value()).ifPresent(waiting::add);
      }
    }
    variables.stream()
        .filter(block -> Library.workerOf(block.begin) == kernel.worker)
        .forEach(waiting::add);
    Set<Block> reached = new LinkedHashSet<>();
    while (!waiting.isEmpty()) {
      Block block = waiting.remove();
      if (reached.add(block)) {
        block.pointers.forEach(
            pointer -> near(NativeMemory.getLong(pointer)).ifPresent(waiting::add));
      }
    }
    return reached;
  }
}
