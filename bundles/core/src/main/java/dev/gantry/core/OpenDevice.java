package dev.gantry.core;

import dev.gantry.spi.Commands;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Immediate;
import dev.gantry.spi.Interop;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.MemoryKind;
import dev.gantry.spi.Pinning;
import dev.gantry.spi.Program;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A driver's device with its pools. Use it only between {@link DeviceSlot#enter} and leave. */
public final class OpenDevice {
  private static final long PEER_CHUNK_BYTES = 8 << 20;

  private final Device device;
  private final @Nullable Immediate immediate;
  private final @Nullable Pinning pinning;
  private final @Nullable Interop interop;
  private final MemoryPool[] pools = new MemoryPool[MemoryKind.values().length];
  private final Allocations allocations = new Allocations(this);
  private final Pins pins = new Pins(this);
  private final QueuePool queues = new QueuePool(this);
  private final Set<Program> programs = ConcurrentHashMap.newKeySet();

  OpenDevice(Device device, long idleLimitBytes) {
    this.device = device;
    immediate = device.extension(Immediate.class).orElse(null);
    pinning = device.extension(Pinning.class).orElse(null);
    interop = device.extension(Interop.class).orElse(null);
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

  public QueuePool queues() {
    return queues;
  }

  public @Nullable Interop interop() {
    return interop;
  }

  /** Tells whether commands run on the calling thread, so that a small one costs nanoseconds. */
  public boolean isImmediate() {
    return immediate != null;
  }

  /** Starts work that the caller will wait for. Pass the result to {@link #finish}, always. */
  public Commands begin() {
    Immediate direct = immediate;
    return direct != null ? direct : queues.borrow();
  }

  /** Waits for what was submitted since {@link #begin}. */
  public void finish(Commands commands) {
    if (immediate == null) {
      queues.finishAndReturn((dev.gantry.spi.Queue) commands);
    }
  }

  /** Copies from this device to another one, and waits. */
  public void copyTo(OpenDevice target, long toAddress, long fromAddress, long sizeBytes) {
    if (target.equals(this)) {
      Commands commands = begin();
      try {
        commands.copyOnDevice(toAddress, fromAddress, sizeBytes);
      } finally {
        finish(commands);
      }
      return;
    }
    long blockBytes = SizeClasses.blockBytes(Math.min(sizeBytes, PEER_CHUNK_BYTES), 1);
    long staging = pool(MemoryKind.PINNED).allocate(blockBytes);
    try {
      for (long done = 0; done < sizeBytes; done += blockBytes) {
        long part = Math.min(blockBytes, sizeBytes - done);
        copyToHost(staging, fromAddress + done, part);
        target.copyToDevice(toAddress + done, staging, part);
      }
    } finally {
      pool(MemoryKind.PINNED).release(staging, blockBytes);
    }
  }

  /** Copies and waits. */
  public void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes) {
    Commands commands = begin();
    try {
      commands.copyToDevice(deviceAddress, hostAddress, sizeBytes);
    } finally {
      finish(commands);
    }
  }

  /** Copies and waits. */
  public void copyToHost(long hostAddress, long deviceAddress, long sizeBytes) {
    Commands commands = begin();
    try {
      commands.copyToHost(hostAddress, deviceAddress, sizeBytes);
    } finally {
      finish(commands);
    }
  }

  /** Fills and waits. */
  public void fill(long deviceAddress, byte value, long sizeBytes) {
    Commands commands = begin();
    try {
      commands.fill(deviceAddress, value, sizeBytes);
    } finally {
      finish(commands);
    }
  }

  /** Runs a kernel and waits. */
  public void launch(Kernel kernel, Launch launch) {
    Commands commands = begin();
    try {
      commands.launch(kernel, launch);
    } finally {
      finish(commands);
    }
  }

  public Program load(DeviceImage image, int deviceNumber) {
    Program program = device.load(image, deviceNumber);
    programs.add(program);
    return program;
  }

  public void unload(Program program) {
    if (programs.remove(program)) {
      program.close();
    }
  }

  Device driverDevice() {
    return device;
  }

  @Nullable Pinning pinning() {
    return pinning;
  }

  /** Releases everything, unless a queue is still at work; the gate is shut and empty. */
  boolean close(Duration limit) {
    if (!queues.close(limit)) {
      return false;
    }
    for (Program program : programs) {
      unload(program);
    }
    pins.close();
    for (MemoryPool pool : pools) {
      pool.close();
    }
    device.close();
    return true;
  }

  @SuppressWarnings("EnumOrdinal") // An EnumMap would be slower and its values nullable.
  private static int indexOf(MemoryKind kind) {
    return kind.ordinal();
  }
}
