package dev.gantry.driver.host;

import dev.gantry.DeviceInfo;
import dev.gantry.MemoryKind;
import dev.gantry.spi.Batching;
import dev.gantry.spi.Commands;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Handover;
import dev.gantry.spi.Immediate;
import dev.gantry.spi.Interop;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.Pinning;
import dev.gantry.spi.Program;
import dev.gantry.spi.Queue;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** One host device. Its commands run on the calling thread; a {@link HostQueue} defers them. */
final class HostDevice implements Device, Immediate, Pinning, Interop, Batching, Handover {
  /** OpenMP numbers only the vendors' runtimes; this is far beyond them. */
  private static final int FOREIGN_RUNTIME_ID = 1000;

  private static final int SHARED_UNIT_BYTES = 64;
  private static final NativeFunction MLOCK = NativeFunction.libc("mlock");
  private static final NativeFunction MUNLOCK = NativeFunction.libc("munlock");

  private final DeviceInfo info;
  private final long programCall;
  private final Crew crew;

  HostDevice(DeviceInfo info, long programCall, Crew crew) {
    this.info = info;
    this.programCall = programCall;
    this.crew = crew;
  }

  @Override
  public long allocate(MemoryKind kind, long sizeBytes, long alignment) {
    return HostMemory.map(sizeBytes, alignment);
  }

  @Override
  public void free(MemoryKind kind, long address, long sizeBytes) {
    HostMemory.free(address, sizeBytes);
  }

  @Override
  public Program load(DeviceImage image, int deviceNumber) {
    return HostProgram.load(image, deviceNumber, programCall);
  }

  @Override
  public Queue createQueue() {
    return new HostQueue(this, "gantry-" + info.uid());
  }

  @Override
  public void close() {
    // Memory, programs and queues are all that it has, and the runtime has released them.
  }

  @Override
  public void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes) {
    HostMemory.willFill(deviceAddress, sizeBytes);
    crew.copy(deviceAddress, hostAddress, sizeBytes);
  }

  @Override
  public void copyToHost(long hostAddress, long deviceAddress, long sizeBytes) {
    crew.copy(hostAddress, deviceAddress, sizeBytes);
  }

  @Override
  public void copyOnDevice(long toAddress, long fromAddress, long sizeBytes) {
    crew.copy(toAddress, fromAddress, sizeBytes);
  }

  @Override
  public void fill(long deviceAddress, byte value, long sizeBytes) {
    NativeMemory.fill(deviceAddress, value, sizeBytes);
  }

  @Override
  public void launch(Kernel kernel, Launch launch) {
    crew.launch(
        groupsOf(launch),
        (HostKernel) kernel,
        launch.argumentsAddress(),
        shapeWord(launch, 0),
        shapeWord(launch, 1),
        shapeWord(launch, 2));
  }

  Crew crew() {
    return crew;
  }

  static long groupsOf(Launch launch) {
    return (long) launch.groups(0) * launch.groups(1) * launch.groups(2);
  }

  /** Packs a launch into the three words of the helper's {@code union shape}. */
  static long shapeWord(Launch launch, int word) {
    return switch (word) {
      case 0 -> Crew.pair(launch.groups(0), launch.groups(1));
      case 1 -> Crew.pair(launch.groups(2), launch.argumentsBytes());
      default ->
          Crew.pair(
              launch.threads(0) | launch.threads(1) << 16,
              launch.threads(2)
                  | Math.ceilDiv(launch.dynamicSharedBytes(), SHARED_UNIT_BYTES) << 16);
    };
  }

  @Override
  public Batch record(Consumer<Commands> commands) {
    return new HostBatch(this, commands);
  }

  @Override
  public String format() {
    return "gantry-host-1";
  }

  @Override
  public Map<String, Object> describe(Program program) {
    return ((HostProgram) program).describe();
  }

  @Override
  public Program adopt(Map<String, Object> description) {
    return HostProgram.adopt(description, programCall);
  }

  @Override
  public void abandon() {
    // Its memory and libraries belong to the process, not to this object.
  }

  /** Host kernels reach any memory, so a refusal by the system's limit on locking loses nothing. */
  @Override
  public long pin(long hostAddress, long sizeBytes) {
    MLOCK.call(hostAddress, sizeBytes);
    return hostAddress;
  }

  @Override
  public void unpin(long hostAddress, long sizeBytes) {
    MUNLOCK.call(hostAddress, sizeBytes);
  }

  @Override
  public List<ForeignRuntime> foreignRuntimes() {
    return List.of(new ForeignRuntime(FOREIGN_RUNTIME_ID, "host", 0, "unknown", 0, 0, 0));
  }

  @Override
  public long queueHandle(ForeignRuntime runtime, Queue queue) {
    return ((HostQueue) queue).id();
  }
}
