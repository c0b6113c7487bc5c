package dev.gantry.core.rpc;

import dev.gantry.DeviceInfo;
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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The device memory that an image's kernels ask for while they run. A GPU's driver may wait for the
 * very kernel that is calling, so nothing goes back before the image is unloaded, some memory is
 * reserved before the first launch, and the driver gets only so long to give more.
 */
public final class RpcHeap {
  private static final long SLAB_BYTES = 256 * 1024;
  private static final long RESERVE_BYTES = 8 << 20;
  private static final long PATIENCE_SECONDS = 2;

  private final DriverMemory driver;
  private final boolean onGpu;

  // Guarded by this. The first two give sizes by address.
  private final Map<Long, Long> extents = new HashMap<>();
  private final Map<Long, Long> inUse = new HashMap<>();
  private final Map<Long, ArrayDeque<Long>> unusedBySize = new HashMap<>();
  private long reserveAddress;
  private long reserveBytes;
  private boolean hasReserved;

  /** The driver's latest allocation, which may have outlasted the call that wanted it. */
  private CompletableFuture<Long> asking = CompletableFuture.completedFuture(0L);

  private volatile boolean isOverdue;

  RpcHeap(DriverMemory driver, DeviceInfo device) {
    this.driver = driver;
    onGpu = device.kind() == DeviceInfo.Kind.GPU;
  }

  /** Call it before a launch. Without room for a reserve, it goes without. */
  void reserve() {
    if (onGpu && claimReserve()) {
      useAsReserve(obtain(RESERVE_BYTES), RESERVE_BYTES);
    }
  }

  /** Returns 0 if the device has no room, or its driver does not answer in time. */
  public long allocate(long sizeBytes) {
    if (sizeBytes < 0 || sizeBytes > SizeClasses.MAX_BYTES) {
      return 0;
    }
    long blockBytes = SizeClasses.blockBytes(Math.max(sizeBytes, 1), 1);
    long address = take(blockBytes);
    if (address != 0) {
      return address;
    }
    long wantedBytes = extentBytes(blockBytes);
    long start = onGpu ? obtainInTime(wantedBytes) : obtain(wantedBytes);
    return start == 0 ? 0 : divideAndTake(start, blockBytes);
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

  /** No kernel of the image is running. */
  void close() {
    latestAsking().exceptionally(_ -> 0L).join();
    takeExtents().forEach((address, bytes) -> driver.free(MemoryKind.DEVICE, address, bytes));
  }

  private synchronized boolean claimReserve() {
    boolean first = !hasReserved;
    hasReserved = true;
    return first;
  }

  private synchronized void useAsReserve(long address, long sizeBytes) {
    if (address != 0 && sizeBytes > reserveBytes) {
      reserveAddress = address;
      reserveBytes = sizeBytes;
    }
  }

  /** Returns a block that the heap has already, or 0. */
  private synchronized long take(long blockBytes) {
    Long unused = unusedBySize.computeIfAbsent(blockBytes, _ -> new ArrayDeque<>()).poll();
    if (unused != null) {
      inUse.put(unused, blockBytes);
      return unused;
    }
    long sizeBytes = extentBytes(blockBytes);
    if (sizeBytes > reserveBytes) {
      return 0;
    }
    reserveBytes -= sizeBytes;
    return divideAndTake(reserveAddress + reserveBytes, blockBytes);
  }

  private synchronized long divideAndTake(long start, long blockBytes) {
    long end = start + extentBytes(blockBytes);
    for (long block = start + blockBytes; block + blockBytes <= end; block += blockBytes) {
      Objects.requireNonNull(unusedBySize.get(blockBytes)).add(block);
    }
    inUse.put(start, blockBytes);
    return start;
  }

  /** What comes too late serves later calls. Until it has come, the driver is not asked again. */
  private long obtainInTime(long sizeBytes) {
    if (isOverdue) {
      return 0;
    }
    CompletableFuture<Long> answer = ask(sizeBytes);
    try {
      return answer.copy().orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS).join();
    } catch (CompletionException failure) {
      if (!(failure.getCause() instanceof TimeoutException)) {
        throw OffloadException.from(Objects.requireNonNullElse(failure.getCause(), failure));
      }
    }
    isOverdue = true;
    var _ =
        answer.whenComplete(
            (address, _) -> {
              useAsReserve(Objects.requireNonNullElse(address, 0L), sizeBytes);
              isOverdue = false;
            });
    return 0;
  }

  private synchronized CompletableFuture<Long> ask(long sizeBytes) {
    asking =
        asking.handleAsync(
            (_, _) -> obtain(sizeBytes),
            Thread.ofPlatform().name("gantry-call-heap").daemon()::start);
    return asking;
  }

  private long obtain(long sizeBytes) {
    try {
      long start = driver.allocate(MemoryKind.DEVICE, sizeBytes, SizeClasses.MIN_ALIGNMENT);
      synchronized (this) {
        extents.put(start, sizeBytes);
      }
      return start;
    } catch (OffloadException failure) {
      if (failure.code() == ErrorCode.OUT_OF_RESOURCES) {
        return 0;
      }
      throw failure;
    }
  }

  private synchronized CompletableFuture<Long> latestAsking() {
    return asking;
  }

  private synchronized Map<Long, Long> takeExtents() {
    Map<Long, Long> taken = Map.copyOf(extents);
    extents.clear();
    return taken;
  }

  private static long extentBytes(long blockBytes) {
    return blockBytes > SizeClasses.MAX_SMALL_BYTES ? blockBytes : SLAB_BYTES;
  }
}
