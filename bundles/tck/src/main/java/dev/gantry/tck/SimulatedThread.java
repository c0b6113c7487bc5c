package dev.gantry.tck;

import static dev.gantry.spi.tool.MapItem.Flag.FROM;
import static dev.gantry.spi.tool.MapItem.Flag.TO;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.gantry.spi.tool.DataOperation.Kind;
import dev.gantry.spi.tool.Maps.Phase;
import dev.gantry.spi.tool.SourcePosition;
import dev.gantry.spi.tool.Storage;
import dev.gantry.spi.tool.Target;
import dev.gantry.tck.SimulatedDevice.Block;
import dev.gantry.tck.SimulatedScope.OfData;
import dev.gantry.tck.SimulatedScope.OfMaps;
import dev.gantry.tck.SimulatedScope.OfSubmit;
import dev.gantry.tck.SimulatedScope.OfTarget;
import dev.gantry.tck.SimulatedScope.Place;
import dev.gantry.tck.SimulatedStorage.Item;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One thread of a correct program. Its data really moves and its kernels really change it, so a
 * tool may look at the memory, and one that spoils a result is found out.
 */
final class SimulatedThread {
  /** What ends a construct whose work was chosen to fail. */
  static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private static final int ELEMENTS = 64;
  private static final long SIZE_BYTES = (long) ELEMENTS * Integer.BYTES;

  /** Where its constructs are written. */
  SourcePosition position = new SourcePosition("app.c", "main", 14, 1);

  /** What its variables and kernels are called. */
  String name = "values";

  boolean grantsMargins;

  /** Whether its scopes take no time, as on a coarse clock. */
  boolean isInstant;

  /** Runs between each scope's begin and its work. */
  Consumer<SimulatedScope> afterBegin = _ -> {};

  private final AttachedTool tool;
  private final SimulatedDevice device;
  private final int queue;
  private final Arena hostMemory = Arena.ofAuto();
  private long nowNanos = System.nanoTime();

  SimulatedThread(AttachedTool tool, SimulatedDevice device, int queue) {
    this.tool = tool;
    this.device = device;
    this.queue = queue;
  }

  /** Runs a region that maps a variable to and from the device, and has a private one. */
  void region() {
    SimulatedStorage values = storage(Storage.Kind.MAPPED);
    SimulatedStorage own = storage(Storage.Kind.PRIVATE);
    List<Item> items = List.of(values.whole(TO, FROM), own.whole(TO));
    construct(
        Target.Kind.REGION,
        target -> {
          maps(target, Phase.ENTER, items, item -> enter(target, item.storage()));
          kernel(target, values.block());
          maps(target, Phase.EXIT, items, item -> leave(target, item));
        });
    requireResult(values.host());
  }

  /** Runs a region without clauses. */
  void bareRegion() {
    construct(Target.Kind.REGION, target -> kernel(target, null));
  }

  SimulatedStorage enterData() {
    SimulatedStorage values = storage(Storage.Kind.MAPPED);
    construct(
        Target.Kind.ENTER_DATA,
        target -> maps(target, Phase.ENTER, List.of(values.whole(TO)), _ -> enter(target, values)));
    return values;
  }

  /** Returns a {@code declare target} variable, whose allocation no tool sees. */
  SimulatedStorage global() {
    SimulatedStorage values = storage(Storage.Kind.GLOBAL);
    values.block().data().copyFrom(values.host());
    return values;
  }

  /** Runs a region on data that is present and no kernel has changed, and fetches the result. */
  void computeAndUpdate(SimulatedStorage values) {
    construct(
        Target.Kind.REGION,
        target -> {
          maps(target, Phase.ENTER, List.of(values.pointer()), _ -> {});
          kernel(target, values.block());
          maps(target, Phase.EXIT, List.of(values.pointer()), _ -> {});
        });
    construct(
        Target.Kind.UPDATE,
        target ->
            maps(target, Phase.UPDATE, List.of(values.whole(FROM)), _ -> fetch(target, values)));
    requireResult(values.host());
  }

  /** Maps a structure whose first member is a pointer, attaches that, and unmaps it. */
  void attachPointer() {
    SimulatedStorage holder = storage(Storage.Kind.MAPPED);
    construct(
        Target.Kind.ENTER_DATA,
        target ->
            maps(
                target,
                Phase.ENTER,
                List.of(holder.whole(TO)),
                _ -> {
                  enter(target, holder);
                  run(
                      operation(target, Kind.ATTACH, holder, Long.BYTES),
                      () -> holder.block().data().asSlice(0, Long.BYTES).fill((byte) 0));
                }));
    exitData(holder);
  }

  void exitData(SimulatedStorage values) {
    construct(
        Target.Kind.EXIT_DATA,
        target -> maps(target, Phase.EXIT, List.of(values.whole()), item -> leave(target, item)));
  }

  /**
   * Calls the memory routines and launches a kernel, all outside any construct.
   *
   * @param isOpenMp whether the copies tell their host addresses, and memory is also associated
   */
  void routines(SimulatedDevice peer, boolean isOpenMp) {
    boolean showsAllocations = isOpenMp || tool.watchesAllWork;
    MemorySegment host = variable();
    long hostAddress = isOpenMp ? host.address() : 0;
    Block block = device.allocate(SIZE_BYTES, 0);
    Block far = peer.allocate(SIZE_BYTES, 0);
    if (showsAllocations) {
      OfData allocation = new OfData(place(), Kind.ALLOCATE, 0, 0, SIZE_BYTES);
      run(allocation, () -> allocation.deviceAddress = block.address());
    }
    run(routine(Kind.FILL, 0, block), () -> block.data().fill((byte) 0));
    run(routine(Kind.TO_DEVICE, hostAddress, block), () -> block.data().copyFrom(host));
    kernel(null, block);
    OfData toPeer = routine(Kind.TO_PEER, 0, block);
    toPeer.peer = peer;
    toPeer.peerAddress = far.address();
    run(toPeer, () -> far.data().copyFrom(block.data()));
    run(routine(Kind.FROM_DEVICE, hostAddress, block), () -> host.copyFrom(block.data()));
    requireResult(host);
    if (isOpenMp) {
      run(routine(Kind.ASSOCIATE, hostAddress, block), () -> {});
      SimulatedStorage associated =
          new SimulatedStorage(Storage.Kind.ASSOCIATED, "", SourcePosition.UNKNOWN, host, block);
      construct(
          Target.Kind.UPDATE,
          target ->
              maps(
                  target,
                  Phase.UPDATE,
                  List.of(associated.whole(FROM)),
                  _ -> fetch(target, associated)));
      run(routine(Kind.DISASSOCIATE, hostAddress, block), () -> {});
    }
    if (showsAllocations) {
      run(routine(Kind.DELETE, 0, block), () -> device.free(block));
    }
  }

  private void enter(Target target, SimulatedStorage storage) {
    OfData allocation = operation(target, Kind.ALLOCATE, storage, SIZE_BYTES);
    allocation.deviceAddress = 0;
    run(allocation, () -> allocation.deviceAddress = storage.deviceAddress());
    run(
        operation(target, Kind.TO_DEVICE, storage, SIZE_BYTES),
        () -> storage.block().data().copyFrom(storage.host()));
  }

  private void leave(Target target, Item item) {
    if (item.has(FROM)) {
      fetch(target, item.storage());
    }
    run(
        operation(target, Kind.DELETE, item.storage(), SIZE_BYTES),
        () -> device.free(item.storage().block()));
  }

  private void fetch(Target target, SimulatedStorage storage) {
    run(
        operation(target, Kind.FROM_DEVICE, storage, SIZE_BYTES),
        () -> storage.host().copyFrom(storage.block().data()));
  }

  /** The kernel adds 1 to each element. */
  private void kernel(@Nullable Target target, @Nullable Block block) {
    run(
        new OfSubmit(place(), target, name + "_kernel"),
        () -> {
          for (int index = 0; block != null && index < ELEMENTS; index++) {
            block.data().setAtIndex(JAVA_INT, index, block.data().getAtIndex(JAVA_INT, index) + 1);
          }
        });
  }

  private void construct(Target.Kind kind, Consumer<Target> parts) {
    OfTarget target = new OfTarget(place(), kind);
    run(target, () -> parts.accept(target));
  }

  private void maps(Target target, Phase phase, List<Item> items, Consumer<Item> work) {
    run(new OfMaps(place(), target, phase, items), () -> items.forEach(work));
  }

  private void run(SimulatedScope scope, Runnable work) {
    long startNanos = tick();
    scope.tellBegin();
    try {
      afterBegin.accept(scope);
      work.run();
    } catch (Failure failure) {
      scope.settle(startNanos, tick(), true);
      scope.tellEnd();
      throw failure;
    }
    scope.settle(startNanos, tick(), false);
    scope.tellEnd();
  }

  private long tick() {
    nowNanos = isInstant ? nowNanos : Math.max(nowNanos + 1, System.nanoTime());
    return nowNanos;
  }

  private OfData operation(Target target, Kind kind, SimulatedStorage storage, long sizeBytes) {
    OfData operation =
        new OfData(place(), kind, storage.hostAddress(), storage.deviceAddress(), sizeBytes);
    operation.target = target;
    operation.storage = storage;
    return operation;
  }

  private OfData routine(Kind kind, long hostAddress, Block block) {
    return new OfData(place(), kind, hostAddress, block.address(), SIZE_BYTES);
  }

  private Place place() {
    return new Place(tool, device, queue, position);
  }

  private SimulatedStorage storage(Storage.Kind kind) {
    long marginBytes = grantsMargins && kind == Storage.Kind.MAPPED ? tool.marginBytes : 0;
    return new SimulatedStorage(
        kind, name, position, variable(), device.allocate(SIZE_BYTES, marginBytes));
  }

  private MemorySegment variable() {
    return hostMemory.allocateFrom(JAVA_INT, IntStream.range(0, ELEMENTS).toArray());
  }

  private static void requireResult(MemorySegment host) {
    if (host.mismatch(MemorySegment.ofArray(IntStream.rangeClosed(1, ELEMENTS).toArray())) >= 0) {
      throw new AssertionError("the tool has changed a result of the program");
    }
  }
}
