package dev.gantry.core.memory;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.MemoryKind;
import dev.gantry.core.concurrent.Releases;
import java.util.List;

/** All the memory of one open device. Use it inside the device's gate. */
public final class DeviceMemory {
  private static final long CHUNK_BYTES = 8 << 20;

  /** One step of moving a range through pinned memory. */
  @FunctionalInterface
  public interface Chunk {
    void move(long stagingAddress, long offset, long sizeBytes);
  }

  private final MemoryPool[] pools = new MemoryPool[MemoryKind.values().length];
  private final Allocations allocations;
  private final Pins pins;

  /**
   * Starts with no memory.
   *
   * @param idleLimitBytes how much each pool may keep in large blocks that nobody uses
   */
  public DeviceMemory(DriverMemory driver, DeviceInfo device, long idleLimitBytes) {
    // What a processor's pool keeps, the program cannot have.
    boolean isOfHost = device.kind() == DeviceInfo.Kind.CPU;
    boolean migratesWhole = device.property(DeviceProperty.MIGRATES_WHOLE_ALLOCATIONS) != 0;
    for (MemoryKind kind : MemoryKind.values()) {
      boolean hasSlabs = kind != MemoryKind.SHARED || !migratesWhole;
      pools[indexOf(kind)] = new MemoryPool(driver, kind, idleLimitBytes, isOfHost, hasSlabs);
    }
    allocations = new Allocations(this);
    pins = new Pins(driver);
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

  /** Gives everything back to the driver, in use or not. The device is at rest. */
  public void close() {
    Releases.all(pins::close, () -> Releases.each(List.of(pools), MemoryPool::close));
  }

  @SuppressWarnings("EnumOrdinal") // An EnumMap would be slower and its values nullable.
  private static int indexOf(MemoryKind kind) {
    return kind.ordinal();
  }
}
