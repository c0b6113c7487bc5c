package dev.gantry.driver.amdgpu;

import dev.gantry.OffloadException;
import dev.gantry.driver.kit.CommandStream;
import dev.gantry.driver.kit.RecordedBatch;
import dev.gantry.driver.kit.SavedLaunch;
import dev.gantry.spi.Commands;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Commands whose launches have their packets and arguments made once. */
final class PacketBatch implements RecordedBatch.Piece, Commands {
  private static final int ARGUMENTS_ALIGNMENT = 64;

  private final AmdgpuDevice device;
  private final List<Consumer<AmdgpuStream>> steps = new ArrayList<>();
  private final List<Long> blocks = new ArrayList<>();
  private final List<AmdgpuKernel> kernels = new ArrayList<>();
  private final List<Launch> launches = new ArrayList<>();

  PacketBatch(AmdgpuDevice device, Consumer<Commands> commands) {
    this.device = device;
    try {
      commands.accept(this);
      endLaunches();
    } catch (OffloadException failure) {
      close();
      throw failure;
    }
  }

  /** One at a time, as each writes its own signal into the last packet. */
  @Override
  public synchronized void submitTo(CommandStream stream) {
    steps.forEach(step -> step.accept((AmdgpuStream) stream));
  }

  @Override
  public void close() {
    blocks.forEach(device.arguments::free);
  }

  @Override
  public void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes) {
    add(stream -> stream.copyToDevice(deviceAddress, hostAddress, sizeBytes));
  }

  @Override
  public void copyToHost(long hostAddress, long deviceAddress, long sizeBytes) {
    add(stream -> stream.copyToHost(hostAddress, deviceAddress, sizeBytes));
  }

  @Override
  public void copyOnDevice(long toAddress, long fromAddress, long sizeBytes) {
    add(stream -> stream.copyOnDevice(toAddress, fromAddress, sizeBytes));
  }

  @Override
  public void fill(long deviceAddress, byte value, long sizeBytes) {
    add(stream -> stream.fill(deviceAddress, value, sizeBytes));
  }

  @Override
  public void launch(Kernel kernel, Launch launch) {
    ((AmdgpuKernel) kernel).requireFit(launch);
    kernels.add((AmdgpuKernel) kernel);
    launches.add(new SavedLaunch(launch));
  }

  private void add(Consumer<AmdgpuStream> step) {
    endLaunches();
    steps.add(step);
  }

  private void endLaunches() {
    if (kernels.isEmpty()) {
      return;
    }
    long sizeBytes = kernels.stream().mapToLong(PacketBatch::roomFor).sum();
    long block = device.arguments.allocate(sizeBytes + 1);
    blocks.add(block);
    MemorySegment packets =
        Arena.ofAuto().allocate((long) kernels.size() * HardwareQueue.PACKET_BYTES, Long.BYTES);
    long arguments = block;
    for (int index = 0; index < kernels.size(); index++) {
      kernels.get(index).writeDispatch(packetAt(packets, index), arguments, launches.get(index));
      arguments += roomFor(kernels.get(index));
      if (index > 0) {
        HardwareQueue.fenceOnlyForGpu(packetAt(packets, index - 1), packetAt(packets, index));
      }
    }
    device.arguments.publish(block, sizeBytes);
    List<String> names = kernels.stream().map(AmdgpuKernel::name).distinct().toList();
    steps.add(stream -> stream.dispatchAll(packets, names));
    kernels.clear();
    launches.clear();
  }

  private static MemorySegment packetAt(MemorySegment packets, int index) {
    return packets.asSlice((long) index * HardwareQueue.PACKET_BYTES, HardwareQueue.PACKET_BYTES);
  }

  private static long roomFor(AmdgpuKernel kernel) {
    return (kernel.argumentsBytes() / ARGUMENTS_ALIGNMENT + 1L) * ARGUMENTS_ALIGNMENT;
  }
}
