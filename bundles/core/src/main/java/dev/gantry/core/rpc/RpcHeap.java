package dev.gantry.core.rpc;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.core.memory.DriverMemory;
import dev.gantry.core.memory.SizeClasses;
import dev.gantry.core.observe.Log;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * The device memory that an image's kernels ask for while they run. None goes back to the driver
 * before the image is unloaded, since freeing may wait for the very kernel that is calling.
 */
public final class RpcHeap {
  private static final long SLAB_BYTES = 256 * 1024;

  private final DriverMemory driver;

  // Guarded by this. The first two give sizes by address.
  private final Map<Long, Long> extents = new HashMap<>();
  private final Map<Long, Long> inUse = new HashMap<>();
  private final Map<Long, ArrayDeque<Long>> unusedBySize = new HashMap<>();

  RpcHeap(DriverMemory driver) {
    this.driver = driver;
  }

  /** Returns 0 if the device has no room. */
  public synchronized long allocate(long sizeBytes) {
    if (sizeBytes < 0 || sizeBytes > SizeClasses.MAX_BYTES) {
      return 0;
    }
    long blockBytes = SizeClasses.blockBytes(Math.max(sizeBytes, 1), 1);
    ArrayDeque<Long> unused = unusedBySize.computeIfAbsent(blockBytes, _ -> new ArrayDeque<>());
    if (unused.isEmpty() && !grow(unused, blockBytes)) {
      return 0;
    }
    long address = unused.pop();
    inUse.put(address, blockBytes);
    return address;
  }

  public synchronized void free(long address) {
    Long blockBytes = inUse.remove(address);
    if (blockBytes == null) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT,
          "the kernel frees " + Log.hex(address) + ", which is not allocated");
    }
    Objects.requireNonNull(unusedBySize.get(blockBytes)).push(address);
  }

  synchronized void close() {
    extents.forEach((address, sizeBytes) -> driver.free(MemoryKind.DEVICE, address, sizeBytes));
    extents.clear();
  }

  private boolean grow(ArrayDeque<Long> unused, long blockBytes) {
    long sizeBytes = blockBytes > SizeClasses.MAX_SMALL_BYTES ? blockBytes : SLAB_BYTES;
    long start;
    try {
      start = driver.allocate(MemoryKind.DEVICE, sizeBytes, SizeClasses.MIN_ALIGNMENT);
    } catch (OffloadException failure) {
      if (failure.code() == ErrorCode.OUT_OF_RESOURCES) {
        return false;
      }
      throw failure;
    }
    extents.put(start, sizeBytes);
    for (long block = start; block + blockBytes <= start + sizeBytes; block += blockBytes) {
      unused.add(block);
    }
    return true;
  }
}
