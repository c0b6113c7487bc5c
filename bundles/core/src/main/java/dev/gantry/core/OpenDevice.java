package dev.gantry.core;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.spi.Batching;
import dev.gantry.spi.Commands;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Global;
import dev.gantry.spi.Handover;
import dev.gantry.spi.Immediate;
import dev.gantry.spi.Interop;
import dev.gantry.spi.PeerCopy;
import dev.gantry.spi.Pinning;
import dev.gantry.spi.Priorities;
import dev.gantry.spi.Program;
import dev.gantry.spi.Queue;
import dev.gantry.spi.RemoteAccess;
import dev.gantry.spi.Timing;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntSupplier;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A driver's device with its pools, which stay when a new version of the driver takes over. Use it
 * only between {@link DeviceSlot#enter} and leave.
 */
public final class OpenDevice {
  private static final long CHUNK_BYTES = 8 << 20;
  private static final String TEAMS_RUNTIME = "__omp_rtl_device_environment";

  /** One step of moving a range through pinned memory. */
  @FunctionalInterface
  public interface Chunk {
    void move(long stagingAddress, long offset, long sizeBytes);
  }

  /** One version of the driver's device, with its extensions. */
  private record Binding(
      Device device,
      @Nullable Immediate immediate,
      @Nullable Pinning pinning,
      @Nullable PeerCopy peerCopy,
      @Nullable Timing timing,
      @Nullable Priorities priorities,
      @Nullable Interop interop,
      @Nullable Handover handover,
      @Nullable RemoteAccess remote,
      NativeBatches batches) {
    Binding(Device device) {
      this(
          device,
          device.extension(Immediate.class).orElse(null),
          device.extension(Pinning.class).orElse(null),
          device.extension(PeerCopy.class).orElse(null),
          device.extension(Timing.class).orElse(null),
          device.extension(Priorities.class).orElse(null),
          device.extension(Interop.class).orElse(null),
          device.extension(Handover.class).orElse(null),
          device.extension(RemoteAccess.class).orElse(null),
          new NativeBatches(device.extension(Batching.class).orElse(null)));
    }
  }

  private final DeviceSlot slot;
  private final MemoryPool[] pools = new MemoryPool[MemoryKind.values().length];
  private final Allocations allocations = new Allocations(this);
  private final Pins pins = new Pins(this);
  private final QueuePool queues = new QueuePool(this);
  private final Set<WorkQueue> workQueues = ConcurrentHashMap.newKeySet();
  private final Set<LoadedProgram> programs = ConcurrentHashMap.newKeySet();
  private final List<IntSupplier> mappingCounts = new CopyOnWriteArrayList<>();

  /** Replaced only while the gate is shut and empty, and null once the driver has gone. */
  private @Nullable Binding binding;

  private volatile @Nullable OffloadException fault;

  OpenDevice(DeviceSlot slot, Device device, long idleLimitBytes) {
    this.slot = slot;
    binding = new Binding(device);
    for (MemoryKind kind : MemoryKind.values()) {
      pools[indexOf(kind)] = new MemoryPool(this, kind, idleLimitBytes);
    }
  }

  public MemoryPool pool(MemoryKind kind) {
    return pools[indexOf(kind)];
  }

  public Allocations allocations() {
    return allocations;
  }

  public Pins pins() {
    return pins;
  }

  /** Returns how many commands its programs' queues have not finished, while it has a meter. */
  public long queueDepth() {
    return workQueues.stream().mapToLong(WorkQueue::depth).sum();
  }

  public @Nullable Interop interop() {
    return driver().interop();
  }

  /** Returns null for a device of this process. */
  public @Nullable RemoteAccess remote() {
    return driver().remote();
  }

  /** Tells whether commands run on the calling thread, so that a small one costs nanoseconds. */
  public boolean isImmediate() {
    return driver().immediate() != null;
  }

  /** Registers a table whose mappings, while there are any, keep the driver from being removed. */
  public void watchMappings(IntSupplier count) {
    mappingCounts.add(count);
  }

  /** Runs a command and waits. */
  public void run(Command command) {
    runTimed(command, null);
  }

  /** Likewise, and times it if given a watch. */
  public void runTimed(Command command, @Nullable Stopwatch watch) {
    LoadedKernel caller = KernelLaunch.callerIn(command);
    if (caller == null) {
      submitAndWait(command, watch);
      return;
    }
    if (watch != null) {
      watch.start();
    }
    CallServer.Session session = caller.beginCalls();
    Throwable thrown = null;
    try {
      submitAndWait(command, watch);
    } catch (Throwable failure) {
      thrown = failure;
    }
    CallLink.end(session, thrown);
  }

  public void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes) {
    run(commands -> commands.copyToDevice(deviceAddress, hostAddress, sizeBytes));
  }

  public void copyToHost(long hostAddress, long deviceAddress, long sizeBytes) {
    run(commands -> commands.copyToHost(hostAddress, deviceAddress, sizeBytes));
  }

  /** Lends a block of pinned memory for each part of a range in turn. */
  public void inChunks(long sizeBytes, Chunk chunk) {
    long blockBytes = SizeClasses.blockBytes(Math.clamp(sizeBytes, 1, CHUNK_BYTES), 1);
    long staging = pool(MemoryKind.PINNED).allocate(blockBytes);
    try {
      for (long done = 0; done < sizeBytes; done += blockBytes) {
        chunk.move(staging, done, Math.min(blockBytes, sizeBytes - done));
      }
    } finally {
      pool(MemoryKind.PINNED).release(staging, blockBytes);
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
    Program loaded = driver().device().load(image, deviceNumber);
    try {
      LoadedProgram program = new LoadedProgram(loaded, held, callLinkOf(loaded));
      programs.add(program);
      return program;
    } catch (OffloadException failure) {
      loaded.close();
      throw failure;
    }
  }

  public void unload(LoadedProgram program) {
    if (programs.remove(program)) {
      try {
        program.close();
      } finally {
        program.disown();
      }
    }
  }

  /** Returns why it can do no more work, if a queue's failure has shown that. */
  public @Nullable OffloadException fault() {
    return fault;
  }

  /** Asks the driver, after a failure, whether that was the device's last. */
  void checkForFault() {
    Binding current = binding;
    if (current != null && fault == null) {
      // A copy, since the stack trace of the driver's own would keep its classes loaded.
      OffloadException cause = current.device().fault().orElse(null);
      fault = cause == null ? null : new OffloadException(cause.code(), cause.getMessage());
    }
  }

  void post(long deviceAddress, long hostAddress, long sizeBytes) {
    Objects.requireNonNull(remote()).post(deviceAddress, hostAddress, sizeBytes);
    Meter meter = slot.meter();
    if (meter != null) {
      meter.copied(Meter.Way.TO_DEVICE, sizeBytes);
    }
  }

  boolean connect(DeviceInfo peer) {
    PeerCopy peerCopy = driver().peerCopy();
    return peerCopy != null && peerCopy.connect(peer);
  }

  @Nullable Priorities priorities() {
    return driver().priorities();
  }

  @Nullable Timing timing() {
    return driver().timing();
  }

  /** Starts work that the caller will wait for. Pass the result to {@link #finish}, always. */
  Commands begin() {
    Immediate direct = driver().immediate();
    return direct != null ? direct : queues.borrow();
  }

  void finish(Commands commands) {
    if (!isImmediate()) {
      try {
        queues.finishAndReturn((Queue) commands);
      } catch (OffloadException failure) {
        throw counting(failure);
      }
    }
  }

  /**
   * Returns what counts commands on their way to a target, which is the target if nobody watches.
   */
  Commands metered(Commands target) {
    Meter meter = slot.meter();
    return meter == null ? target : new MeteredCommands(meter, this, target);
  }

  OffloadException counting(OffloadException failure) {
    return slot.counting(failure);
  }

  void stamp(Queue queue, LongConsumer receiver) {
    Timing timing = timing();
    if (timing != null) {
      timing.stamp(queue, receiver);
    } else {
      queue.callHost(() -> receiver.accept(System.nanoTime()));
    }
  }

  Device driverDevice() {
    return driver().device();
  }

  @Nullable Pinning pinning() {
    return driver().pinning();
  }

  NativeBatches batches() {
    return driver().batches();
  }

  QueuePool queues() {
    return queues;
  }

  Set<WorkQueue> workQueues() {
    return workQueues;
  }

  String holdings() {
    StringJoiner held = new StringJoiner(", ");
    count(held, mappingCounts.stream().mapToInt(IntSupplier::getAsInt).sum(), "mapping");
    count(held, allocations.count(), "buffer");
    count(held, pins.count(), "locked range");
    count(held, programs.stream().filter(program -> program.held).count(), "program");
    count(held, workQueues.size(), "queue");
    return held.toString();
  }

  /**
   * Lets another device adopt everything, and returns the step that switches over and cannot fail.
   * Returns null, having changed nothing, if the two drivers cannot hand over to each other.
   */
  @Nullable Runnable prepareHandover(Device successor) {
    Binding next = new Binding(successor);
    Handover from = driver().handover();
    Handover to = next.handover();
    if (from == null || to == null || !from.format().equals(to.format())) {
      return null;
    }
    List<Runnable> switches = new ArrayList<>();
    for (LoadedProgram program : programs) {
      switches.add(program.prepareSwitch(to.adopt(from.describe(program.current()))));
    }
    return () -> {
      workQueues.forEach(WorkQueue::detach);
      queues.close();
      driver().batches().close();
      switches.forEach(Runnable::run);
      binding = next;
      from.abandon();
    };
  }

  /** Releases everything. The gate is shut and empty, and the queues are still. */
  void close() {
    Releases.all(
        queues::close,
        batches()::close,
        () -> Releases.each(programs, this::unload),
        pins::close,
        () -> Releases.each(List.of(pools), MemoryPool::close),
        driverDevice()::close,
        this::disown);
  }

  /** Drops every object of the driver's, so that stale handles do not keep its classes loaded. */
  void disown() {
    workQueues.forEach(WorkQueue::disown);
    programs.forEach(LoadedProgram::disown);
    queues.disown();
    binding = null;
  }

  private void submitAndWait(Command command, @Nullable Stopwatch watch) {
    if (watch != null) {
      watch.start();
    }
    try {
      Commands commands = begin();
      try {
        Timing timing = watch == null || isImmediate() ? null : timing();
        if (watch == null || timing == null) {
          command.submitTo(metered(commands));
        } else {
          watch.submit(target -> command.submitTo(metered(target)), (Queue) commands, timing);
        }
      } finally {
        finish(commands);
      }
    } finally {
      if (watch != null) {
        watch.stop();
      }
    }
  }

  private @Nullable CallLink callLinkOf(Program program) {
    Global client = program.global(CallServer.CLIENT).orElse(null);
    return client == null
        ? null
        : new CallLink(slot, this, client, program.global(TEAMS_RUNTIME).isPresent());
  }

  private Binding driver() {
    Binding current = binding;
    if (current == null) {
      throw new OffloadException(ErrorCode.INVALID_DEVICE, "the device's driver has gone");
    }
    return current;
  }

  private static void count(StringJoiner held, long count, String noun) {
    if (count > 0) {
      held.add(count + " " + noun + (count == 1 ? "" : "s"));
    }
  }

  @SuppressWarnings("EnumOrdinal") // An EnumMap would be slower and its values nullable.
  private static int indexOf(MemoryKind kind) {
    return kind.ordinal();
  }
}
