package dev.gantry.driver.amdgpu;

import dev.gantry.DeviceInfo;
import dev.gantry.OffloadException;
import dev.gantry.Priority;
import dev.gantry.driver.kit.CommandStream;
import dev.gantry.driver.kit.Fence;
import dev.gantry.driver.kit.internal.Suspects;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Commands in order, which HSA does not have: each waits for the signal of the one before it,
 * unless both are packets on one queue.
 */
final class AmdgpuStream implements CommandStream {
  /** Each step under way holds a signal and a page. */
  private static final int MAX_STEPS = 1024;

  /** From this size on, ROCr copies within a GPU by a kernel of its own. */
  private static final long ROCR_SHADER_BYTES = 1 << 20;

  private static final long PATTERN_BYTES = AmdgpuMemory.PAGE_BYTES / 2;

  private static final int COMPLETION = HsaAbi.hsa_kernel_dispatch_packet_t__completion_signal;

  final Suspects suspects = new Suspects();

  private final AmdgpuDevice device;
  private final Priority priority;

  // Guarded by this, which is not held while the stream's last step is waited for.
  private final ArrayDeque<Steps.Step> underWay = new ArrayDeque<>();
  private final MemorySegment packet =
      Arena.ofAuto().allocate(HardwareQueue.PACKET_BYTES, Long.BYTES);
  private final MoveKernels.Move move;
  private @Nullable HardwareQueue queue;
  private boolean keepsQueue;

  AmdgpuStream(AmdgpuDevice device, Priority priority) {
    this.device = device;
    this.priority = priority;
    move = new MoveKernels.Move(device.info.computeUnits());
    device.faults.suspects.add(suspects);
  }

  /** Returns a queue for others to add packets to. From now on the stream stays on it. */
  synchronized long shareQueue() {
    HardwareQueue chosen = chooseQueue();
    keepsQueue = true;
    return chosen.handle;
  }

  @Override
  public boolean isPageable(long hostAddress) {
    return device.memory.reachable(hostAddress, 1) == 0;
  }

  @Override
  public void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes) {
    copyWithHost(true, deviceAddress, hostAddress, sizeBytes);
  }

  @Override
  public void copyToHost(long hostAddress, long deviceAddress, long sizeBytes) {
    copyWithHost(false, deviceAddress, hostAddress, sizeBytes);
  }

  @Override
  public synchronized void copyOnDevice(long toAddress, long fromAddress, long sizeBytes) {
    if (sizeBytes >= ROCR_SHADER_BYTES || !tryMove(false, toAddress, fromAddress, sizeBytes)) {
      copy(begin(), toAddress, device.agent.handle, fromAddress, device.agent.handle, sizeBytes);
    }
  }

  /** Named by its two GPUs, a copy gets the engines of the link between them. */
  @Override
  public synchronized void copyBetween(
      DeviceInfo to, long toAddress, DeviceInfo from, long fromAddress, long sizeBytes) {
    if (sizeBytes > 0) {
      copy(begin(), toAddress, device.agentOf(to), fromAddress, device.agentOf(from), sizeBytes);
    }
  }

  /** ROCr's own fill waits, and takes only whole words. Without a kernel, a pattern is doubled. */
  @Override
  public synchronized void fill(long deviceAddress, byte value, long sizeBytes) {
    if (tryMove(true, deviceAddress, value, sizeBytes)) {
      return;
    }
    long done = Math.min(sizeBytes, PATTERN_BYTES);
    Steps.Step step = begin();
    long pattern = blockOf(step, done);
    NativeMemory.fill(pattern, value, done);
    device.arguments.publish(pattern, done);
    copy(step, deviceAddress, device.agent.handle, pattern, device.agent.handle, done);
    for (; done < sizeBytes; done *= 2) {
      copyOnDevice(deviceAddress + done, deviceAddress, Math.min(done, sizeBytes - done));
    }
  }

  @Override
  public synchronized void launch(Kernel kernel, Launch launch) {
    AmdgpuKernel code = (AmdgpuKernel) kernel;
    code.requireFit(launch);
    HardwareQueue target = queueInTurn();
    Steps.Step step = writeDispatch(code, launch);
    suspects.add(code.name());
    submitLast(step, target);
  }

  /** Submits ready packets in batches that double, so the GPU starts on the first at once. */
  synchronized void dispatchAll(MemorySegment packets, List<String> kernels) {
    HardwareQueue target = queueInTurn();
    kernels.forEach(suspects::add);
    int count = (int) (packets.byteSize() / HardwareQueue.PACKET_BYTES);
    long last = packets.address() + (count - 1L) * HardwareQueue.PACKET_BYTES;
    Steps.Step step = begin();
    add(step, target);
    NativeMemory.putLong(last + COMPLETION, step.signal);
    for (int done = 0, batch = 1;
        done < count;
        done += batch, batch = Math.min(2 * batch, device.tuning.batchPackets)) {
      target.submit(
          packets.address() + (long) done * HardwareQueue.PACKET_BYTES,
          Math.min(batch, count - done));
    }
  }

  @Override
  public synchronized Fence record(boolean timed) {
    if (timed || keepsQueue || underWay.isEmpty()) {
      barrier(chooseQueue(), null);
    }
    return underWay.getLast().retain();
  }

  @Override
  public synchronized void waitFor(Fence fence) {
    barrier(chooseQueue(), (Steps.Step) fence);
  }

  @Override
  public boolean isDone() {
    return await(false);
  }

  @Override
  public void finish() {
    await(true);
  }

  /** After a fault, what is still under way is never used again. */
  @Override
  public void close() {
    try {
      if (device.faults.fault() == null) {
        finish();
      }
    } catch (OffloadException failure) {
      if (device.faults.fault() == null) {
        throw failure;
      }
    } finally {
      device.faults.suspects.remove(suspects);
    }
  }

  private boolean await(boolean blocks) {
    long launches = suspects.launches();
    try (Fence last = lastStep(blocks)) {
      if (last != null && blocks) {
        last.finish();
      } else if (last != null && !last.isDone()) {
        return false;
      }
    }
    suspects.clear(launches);
    retire();
    return true;
  }

  private synchronized @Nullable Fence lastStep(boolean blocks) {
    return !underWay.isEmpty() && !blocks
        ? underWay.getLast().retain()
        : underWay.isEmpty() && !keepsQueue ? null : record(false);
  }

  private synchronized void retire() {
    while (!underWay.isEmpty() && underWay.element().isDone()) {
      underWay.remove().retire();
    }
  }

  private void copyWithHost(
      boolean toDevice, long deviceAddress, long hostAddress, long sizeBytes) {
    long reachable = device.memory.reachable(hostAddress, sizeBytes);
    if (reachable != 0) {
      copyPinned(toDevice, deviceAddress, reachable, sizeBytes);
    } else if (sizeBytes <= device.tuning.maxStagedBytes) {
      device.staged.copy(this, toDevice, deviceAddress, hostAddress, sizeBytes);
    } else {
      long locked = device.memory.lock(hostAddress, sizeBytes);
      try {
        copyPinned(toDevice, deviceAddress, locked, sizeBytes);
        finish();
      } finally {
        device.memory.unlock(hostAddress);
      }
    }
  }

  private synchronized void copyPinned(
      boolean toDevice, long deviceAddress, long pinnedAddress, long sizeBytes) {
    long to = toDevice ? deviceAddress : pinnedAddress;
    long from = toDevice ? pinnedAddress : deviceAddress;
    boolean small = sizeBytes == 0 || sizeBytes < device.tuning.shaderCopyBytes;
    if (!(small && tryMove(false, to, from, sizeBytes))) {
      long gpu = device.agent.handle;
      long host = device.agent.processor;
      copy(begin(), to, toDevice ? gpu : host, from, toDevice ? host : gpu, sizeBytes);
    }
  }

  /**
   * Copies or fills by a kernel, and returns whether it could. It follows a packet of the stream's
   * own, or finds the GPU idle: another stream's kernel may be waiting for this very copy, while it
   * holds the hardware queue or every wave.
   */
  private boolean tryMove(boolean fills, long toAddress, long source, long sizeBytes) {
    MoveKernels kernels = device.moves;
    if (sizeBytes == 0 || kernels == null) {
      return sizeBytes == 0;
    }
    AmdgpuKernel kernel = fills ? kernels.fill : kernels.copy;
    if (!underWay.isEmpty() && underWay.getLast().queue != null) {
      submitLast(writeDispatch(kernel, move.of(toAddress, source, sizeBytes)), chooseQueue());
      return true;
    }
    if (!device.queues.areIdle()) {
      return false;
    }
    HardwareQueue target = chooseQueue();
    synchronized (target) {
      if (target.depth.get() != 0) {
        return false;
      }
      followLast(target);
      submitLast(writeDispatch(kernel, move.of(toAddress, source, sizeBytes)), target);
      return true;
    }
  }

  private Steps.Step writeDispatch(AmdgpuKernel kernel, Launch launch) {
    Steps.Step step = begin();
    long arguments = blockOf(step, kernel.argumentsBytes());
    kernel.writeDispatch(packet, arguments, launch);
    device.arguments.publish(arguments, kernel.argumentsBytes());
    return step;
  }

  private void copy(
      Steps.Step step,
      long toAddress,
      long toAgent,
      long fromAddress,
      long fromAgent,
      long sizeBytes) {
    try {
      device.engines.start(
          toAddress, toAgent, fromAddress, fromAgent, sizeBytes, dependOnLast(step), step.signal);
    } catch (OffloadException refused) {
      step.retire();
      throw refused;
    }
    underWay.add(step);
  }

  private Steps.Step begin() {
    device.faults.check();
    if (underWay.size() >= MAX_STEPS) {
      underWay.element().finish();
      retire();
    }
    return device.steps.take();
  }

  private static long blockOf(Steps.Step step, long sizeBytes) {
    try {
      return step.block(sizeBytes);
    } catch (OffloadException failure) {
      step.retire();
      throw failure;
    }
  }

  /** Returns the signal that a step has to wait for, or 0. */
  private long dependOnLast(Steps.Step step) {
    Steps.Step last = underWay.peekLast();
    if (last == null) {
      return 0;
    }
    step.previous = last.retain();
    return last.signal;
  }

  private HardwareQueue chooseQueue() {
    HardwareQueue current = queue;
    Steps.Step last = underWay.peekLast();
    if (current == null || !(keepsQueue || (last != null && last.queue != null))) {
      queue = current = device.queues.choose(priority, current);
    }
    return current;
  }

  /** Returns a queue on which a new packet runs after the stream's last step. */
  private HardwareQueue queueInTurn() {
    HardwareQueue target = chooseQueue();
    followLast(target);
    return target;
  }

  private void followLast(HardwareQueue target) {
    if (!underWay.isEmpty() && underWay.getLast().queue == null) {
      barrier(target, null);
    }
  }

  private void barrier(HardwareQueue target, Steps.@Nullable Step awaited) {
    Steps.Step step = begin();
    step.awaited = awaited == null ? null : awaited.retain();
    packet.fill((byte) 0).set(ValueLayout.JAVA_INT, 0, HardwareQueue.BARRIER);
    packet.set(
        ValueLayout.JAVA_LONG, HsaAbi.hsa_barrier_and_packet_t__dep_signal, dependOnLast(step));
    packet.set(
        ValueLayout.JAVA_LONG,
        HsaAbi.hsa_barrier_and_packet_t__dep_signal + Long.BYTES,
        awaited == null ? 0 : awaited.signal);
    submitLast(step, target);
  }

  private void submitLast(Steps.Step step, HardwareQueue target) {
    packet.set(ValueLayout.JAVA_LONG, COMPLETION, step.signal);
    add(step, target);
    target.submit(packet.address(), 1);
  }

  private void add(Steps.Step step, HardwareQueue target) {
    step.queue = target;
    device.queues.count(target, 1);
    underWay.add(step);
  }
}
