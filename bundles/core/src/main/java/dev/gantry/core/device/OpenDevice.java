package dev.gantry.core.device;

import dev.gantry.DeviceInfo;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.core.concurrent.Releases;
import dev.gantry.core.memory.Allocations;
import dev.gantry.core.memory.DeviceMemory;
import dev.gantry.core.memory.MemoryPool;
import dev.gantry.core.observe.Meter;
import dev.gantry.core.observe.Stopwatch;
import dev.gantry.core.program.Command;
import dev.gantry.core.program.KernelLaunch;
import dev.gantry.core.program.LoadedKernel;
import dev.gantry.core.program.LoadedProgram;
import dev.gantry.core.program.Programs;
import dev.gantry.core.queue.Checkpoint;
import dev.gantry.core.queue.DeviceQueues;
import dev.gantry.core.rpc.RpcDevice;
import dev.gantry.core.rpc.RpcLink;
import dev.gantry.core.rpc.RpcRegistry;
import dev.gantry.core.rpc.RpcService;
import dev.gantry.spi.Commands;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Handover;
import dev.gantry.spi.Immediate;
import dev.gantry.spi.Interop;
import dev.gantry.spi.PeerCopy;
import dev.gantry.spi.RemoteAccess;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A device with its memory, programs and queues, which all stay when a new version of the driver
 * takes over. Use it between {@link DeviceSlot#enter} and leave; its queues enter by themselves.
 */
public final class OpenDevice implements RpcDevice {
  private final DeviceSlot slot;
  private final DriverLink link;
  private final DeviceMemory memory;
  private final DeviceQueues queues;
  private final Programs programs;
  private final List<IntSupplier> mappingCounts = new CopyOnWriteArrayList<>();

  private final @Nullable Worker worker;

  private final Map<Object, Runnable> forfeitures = new ConcurrentHashMap<>();

  OpenDevice(
      DeviceSlot slot,
      Device device,
      @Nullable Worker worker,
      long idleLimitBytes,
      RpcRegistry rpc) {
    this.worker = worker;
    this.slot = slot;
    link = new DriverLink(slot, this, new DriverDevice(device));
    memory = new DeviceMemory(link, slot.info(), idleLimitBytes);
    queues = new DeviceQueues(link, memory.pool(MemoryKind.PINNED));
    programs = new Programs(rpc, this, link);
  }

  @Override
  public DeviceInfo info() {
    return slot.info();
  }

  @Override
  public String driverName() {
    return slot.driverName();
  }

  @Override
  public MemoryPool pool(MemoryKind kind) {
    return memory.pool(kind);
  }

  /** Returns null unless it is in a tenant's own process. */
  public @Nullable Worker worker() {
    return worker;
  }

  /** Does {@link Worker#holdMemory} if it has a worker. */
  public Runnable holdMemory() {
    return worker == null ? () -> {} : worker.holdMemory();
  }

  /** Tells whether this process can read and write a range of the device's memory directly. */
  public boolean isInHostMemory(long address, long sizeBytes) {
    return worker == null ? slot.hasHostMemory() : worker.shares(address, sizeBytes);
  }

  /**
   * Has an action run after its worker's end, to close what was made on it. No lock is held then.
   */
  public void whenForfeited(Object key, Runnable action) {
    if (worker != null) {
      forfeitures.put(key, action);
    }
  }

  public void cancelWhenForfeited(Object key) {
    forfeitures.remove(key);
  }

  public DeviceMemory memory() {
    return memory;
  }

  public Allocations allocations() {
    return memory.allocations();
  }

  public DeviceQueues queues() {
    return queues;
  }

  public @Nullable Interop interop() {
    return link.driver().interop();
  }

  @Override
  public @Nullable RemoteAccess remote() {
    return link.driver().remote();
  }

  /** Tells whether commands run on the calling thread, so that a small one costs nanoseconds. */
  public boolean isImmediate() {
    return link.driver().immediate() != null;
  }

  /** Returns what runs commands on the calling thread, or null if they have to go to a queue. */
  public @Nullable Commands immediate() {
    Immediate direct = link.driver().immediate();
    return direct == null || slot.meter() == null ? direct : queues.metered(direct);
  }

  /** Lets this device's copies reach a peer's memory, and returns whether they can. */
  public boolean connect(DeviceInfo peer) {
    PeerCopy peerCopy = link.driver().peerCopy();
    return peerCopy != null && peerCopy.connect(peer);
  }

  /** Returns why it can do no more work, if a queue's failure has shown that. */
  public @Nullable OffloadException fault() {
    return link.fault();
  }

  /** Registers a table whose mappings, while there are any, keep the driver from being removed. */
  public void watchMappings(IntSupplier count) {
    mappingCounts.add(count);
  }

  public void unwatchMappings(IntSupplier count) {
    mappingCounts.remove(count);
  }

  /** Runs a command and waits. */
  public void run(Command command) {
    runTimed(command, null);
  }

  /** Likewise, and times it if given a watch. */
  public void runTimed(Command command, @Nullable Stopwatch watch) {
    runWatched(command instanceof KernelLaunch launch ? launch : null, command, watch, null);
  }

  /** Runs a command that submits a launch among other work, and waits once. */
  public void runWithLaunch(Command command, KernelLaunch launch, Checkpoint checkpoint) {
    runWatched(launch, command, null, checkpoint);
  }

  private void runWatched(
      @Nullable KernelLaunch launch,
      Command command,
      @Nullable Stopwatch watch,
      @Nullable Checkpoint checkpoint) {
    LoadedKernel caller = launch == null ? null : KernelLaunch.callerIn(launch);
    Meter meter = slot.meter();
    if (meter == null || launch == null || worker != null || isImmediate()) {
      runServing(caller, command, watch, checkpoint);
    } else {
      meter.waitingFor(
          launch.kernel().name(),
          launch.owner(),
          () -> runServing(caller, command, watch, checkpoint));
    }
  }

  private void runServing(
      @Nullable LoadedKernel caller,
      Command command,
      @Nullable Stopwatch watch,
      @Nullable Checkpoint checkpoint) {
    if (caller == null) {
      execute(command, watch, checkpoint);
      return;
    }
    if (watch != null) {
      watch.start();
    }
    RpcService.Session session = caller.beginRpc();
    Throwable thrown = null;
    try {
      execute(command, watch, checkpoint);
    } catch (Throwable failure) {
      thrown = failure;
    }
    RpcLink.end(session, thrown);
  }

  @Override
  public void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes) {
    run(commands -> commands.copyToDevice(deviceAddress, hostAddress, sizeBytes));
  }

  @Override
  public void copyToHost(long hostAddress, long deviceAddress, long sizeBytes) {
    run(commands -> commands.copyToHost(hostAddress, deviceAddress, sizeBytes));
  }

  /** Sends a copy ahead of a remote device's next command, without waiting. */
  public void post(long deviceAddress, long hostAddress, long sizeBytes) {
    Objects.requireNonNull(remote()).post(deviceAddress, hostAddress, sizeBytes);
    Meter meter = slot.meter();
    if (meter != null) {
      meter.copied(Meter.Way.TO_DEVICE, sizeBytes);
    }
  }

  /** Loads an image and runs its constructors. It keeps the driver from being removed. */
  public LoadedProgram load(DeviceImage image, int deviceNumber) {
    LoadedProgram program = loadUnconstructed(image, deviceNumber, true);
    try {
      program.construct();
    } catch (OffloadException failure) {
      unload(program);
      throw failure;
    }
    return program;
  }

  /** Loads an image; {@code held} says whether it keeps the driver from being removed. */
  public LoadedProgram loadUnconstructed(DeviceImage image, int deviceNumber, boolean held) {
    return programs.add(link.driver().device().load(image, deviceNumber), held);
  }

  public void unload(LoadedProgram program) {
    programs.unload(program);
  }

  String holdings() {
    StringJoiner held = new StringJoiner(", ");
    count(held, mappingCounts.stream().mapToInt(IntSupplier::getAsInt).sum(), "mapping");
    count(held, allocations().count(), "buffer");
    count(held, memory.pins().count(), "locked range");
    count(held, programs.heldCount(), "program");
    count(held, queues.count(), "queue");
    return held.toString();
  }

  /**
   * Lets another device adopt everything, and returns the step that switches over and cannot fail.
   * Returns null, having changed nothing, if the two drivers cannot hand over to each other.
   */
  @Nullable Runnable prepareHandover(Device successor) {
    DriverDevice next = new DriverDevice(successor);
    Handover from = link.driver().handover();
    Handover to = next.handover();
    if (from == null || to == null || !from.format().equals(to.format())) {
      return null;
    }
    Runnable switchPrograms = programs.prepareHandover(from, to);
    return () -> {
      queues.releaseDriverQueues();
      switchPrograms.run();
      link.switchTo(next);
      from.abandon();
    };
  }

  void forfeit() {
    Releases.each(forfeitures.values(), Runnable::run);
  }

  /** Releases everything. The device is at rest. */
  void close() {
    Releases.all(
        queues::releaseDriverQueues,
        programs::close,
        memory::close,
        link.driver().device()::close,
        this::disown);
  }

  /** Drops every object of the driver's, so that stale handles do not keep its classes loaded. */
  void disown() {
    queues.disown();
    programs.disown();
    link.switchTo(null);
  }

  private void execute(
      Command command, @Nullable Stopwatch watch, @Nullable Checkpoint checkpoint) {
    if (watch != null) {
      watch.start();
    }
    try {
      Commands direct = immediate();
      if (direct != null) {
        command.submitTo(direct);
      } else {
        queues.submitAndWait(command, watch, checkpoint);
      }
    } finally {
      if (watch != null) {
        watch.stop();
      }
    }
  }

  private static void count(StringJoiner held, long count, String noun) {
    if (count > 0) {
      held.add(count + " " + noun + (count == 1 ? "" : "s"));
    }
  }
}
