package com.example.scratch;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Program;
import dev.gantry.spi.Queue;
import java.lang.foreign.Arena;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Where a real driver would call its vendor's library, this one uses the JDK's native memory. */
final class ScratchDevice implements Device {
  static final long CAPACITY_BYTES = 1L << 30;

  private final Map<Long, Arena> allocations = new ConcurrentHashMap<>();

  @Override
  public long allocate(MemoryKind kind, long sizeBytes, long alignment) {
    if (sizeBytes > CAPACITY_BYTES) {
      throw new OffloadException(ErrorCode.OUT_OF_RESOURCES, "the scratch device has only 1 GiB");
    }
    Arena arena = Arena.ofShared();
    long address = arena.allocate(sizeBytes, alignment).address();
    allocations.put(address, arena);
    return address;
  }

  @Override
  public void free(MemoryKind kind, long address, long sizeBytes) {
    allocations.remove(address).close();
  }

  @Override
  public Program load(DeviceImage image, int deviceNumber) {
    throw new OffloadException(ErrorCode.UNSUPPORTED, "the scratch device runs no code");
  }

  @Override
  public Queue createQueue() {
    return new ScratchQueue();
  }

  @Override
  public void close() {
    // The runtime has freed every allocation and closed every queue.
  }
}
