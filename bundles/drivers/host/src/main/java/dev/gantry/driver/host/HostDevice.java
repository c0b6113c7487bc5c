package dev.gantry.driver.host;

import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.DeviceInfo;
import dev.gantry.spi.Immediate;
import dev.gantry.spi.Interop;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.MemoryKind;
import dev.gantry.spi.Pinning;
import dev.gantry.spi.Program;
import dev.gantry.spi.Queue;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import java.util.List;

/** One host device. Its commands run on the calling thread; a {@link HostQueue} defers them. */
final class HostDevice implements Device, Immediate, Pinning, Interop {
  /** OpenMP numbers only the vendors' runtimes; this is far beyond them. */
  private static final int FOREIGN_RUNTIME_ID = 1000;

  private static final NativeFunction MLOCK = NativeFunction.libc("mlock");
  private static final NativeFunction MUNLOCK = NativeFunction.libc("munlock");

  private final DeviceInfo info;
  private final long programCall;
  private final ParallelCopy copier;

  HostDevice(DeviceInfo info, long programCall, ParallelCopy copier) {
    this.info = info;
    this.programCall = programCall;
    this.copier = copier;
  }

  @Override
  public long allocate(MemoryKind kind, long sizeBytes, long alignment) {
    return HostMemory.map(sizeBytes, alignment);
  }

  @Override
  public void free(MemoryKind kind, long address, long sizeBytes) {
    HostMemory.unmap(address, sizeBytes);
  }

  @Override
  public Program load(DeviceImage image, int deviceNumber) {
    return new HostProgram(image, deviceNumber, programCall);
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
    copier.copy(deviceAddress, hostAddress, sizeBytes);
  }

  @Override
  public void copyToHost(long hostAddress, long deviceAddress, long sizeBytes) {
    copier.copy(hostAddress, deviceAddress, sizeBytes);
  }

  @Override
  public void copyOnDevice(long toAddress, long fromAddress, long sizeBytes) {
    copier.copy(toAddress, fromAddress, sizeBytes);
  }

  @Override
  public void fill(long deviceAddress, byte value, long sizeBytes) {
    NativeMemory.fill(deviceAddress, value, sizeBytes);
  }

  @Override
  public void launch(Kernel kernel, Launch launch) {
    run((HostProgram.HostKernel) kernel, launch.argumentsAddress(), launch.argumentsBytes());
  }

  /** An OpenMP kernel makes its own teams and threads through libomp, so it is called once. */
  void run(HostProgram.HostKernel kernel, long argumentsAddress, int argumentsBytes) {
    Helper.LAUNCH.call(
        programCall,
        kernel.address(),
        argumentsAddress,
        Math.ceilDiv(argumentsBytes, Long.BYTES),
        kernel.teams(),
        kernel.environment());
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
