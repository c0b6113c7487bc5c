package dev.gantry.core.memory;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.core.concurrent.Backoff;
import dev.gantry.core.concurrent.Releases;
import dev.gantry.core.concurrent.SpinLock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Reuses one kind of a device's memory, because a driver's own calls take microseconds. */
public final class MemoryPool {
  /** Slabs are aligned to their size, so a small block's address gives its slab. */
  private static final long SLAB_BYTES = 256 * 1024;

  /** A pool that follows its use may always keep this much. */
  private static final long LEAST_IDLE_LIMIT_BYTES = 256 << 20;

  /** One allocation of the driver: a slab of small blocks, or one large block. */
  private record Extent(long address, long sizeBytes, long blockBytes) {}

  /** The unused blocks of one size. */
  private static final class FreeBlocks {
    final long blockBytes;
    long[] addresses = new long[16];
    int count;

    /** What has not been handed out yet of the newest slab. */
    long untouched;

    long untouchedEnd;

    FreeBlocks(long blockBytes) {
      this.blockBytes = blockBytes;
    }

    void push(long address) {
      if (count == addresses.length) {
        addresses = Arrays.copyOf(addresses, count + (count >> 1));
      }
      addresses[count++] = address;
    }

    /** Returns the next untouched block, or 0. */
    long carve() {
      if (untouched + blockBytes > untouchedEnd) {
        return 0;
      }
      untouched += blockBytes;
      return untouched - blockBytes;
    }

    void listUntouched() {
      for (long block = carve(); block != 0; block = carve()) {
        push(block);
      }
    }
  }

  private final DriverMemory driver;
  private final MemoryKind kind;
  private final long idleLimitBytes;

  /** Whether it keeps no more than twice what has been in use at once. */
  private final boolean followsUse;

  /** Blocks up to this size share slabs. */
  private final long maxSmallBytes;

  /** Guards all below. The driver is never called under it. */
  private final SpinLock lock = new SpinLock();

  private final @Nullable FreeBlocks[] free = new FreeBlocks[SizeClasses.COUNT];

  /** The unused blocks that are too large for a class, oldest first. */
  private final List<Extent> freeHuge = new ArrayList<>();

  private final AddressIndex<Extent> extents = new AddressIndex<>();
  private long idleLargeBytes;
  private long reservedBytes;
  private long mostUsedBytes;

  /** What the pool no longer keeps and the driver has yet to get back. */
  private final ArrayDeque<Extent> surplus = new ArrayDeque<>();

  /** Counts those, and the ones that a thread is giving back now. */
  private final AtomicInteger unreturned = new AtomicInteger();

  MemoryPool(
      DriverMemory driver,
      MemoryKind kind,
      long idleLimitBytes,
      boolean followsUse,
      boolean hasSlabs) {
    this.followsUse = followsUse;
    maxSmallBytes = hasSlabs ? SizeClasses.MAX_SMALL_BYTES : 0;
    this.driver = driver;
    this.kind = kind;
    this.idleLimitBytes = idleLimitBytes;
  }

  /** Identifies the driver allocation that holds a block. No one copy may span two of them. */
  public static long extentOf(long block, long blockBytes) {
    return blockBytes <= SizeClasses.MAX_SMALL_BYTES ? block & -SLAB_BYTES : block;
  }

  /** Returns a block of a size that {@link SizeClasses#blockBytes} gave. */
  public long allocate(long blockBytes) {
    long block = allocateIfAtHand(blockBytes);
    return block != 0 ? block : obtain(blockBytes);
  }

  /** Likewise without calling the driver, for a caller that holds a lock. Returns 0 for none. */
  public long allocateIfAtHand(long blockBytes) {
    lock.lock();
    try {
      if (blockBytes > SizeClasses.MAX_CLASSED_BYTES) {
        return takeHuge(blockBytes);
      }
      FreeBlocks blocks = blocksOf(blockBytes);
      if (blocks.count == 0) {
        return blocks.carve();
      }
      if (blockBytes > maxSmallBytes) {
        idleLargeBytes -= blockBytes;
      }
      return blocks.addresses[--blocks.count];
    } finally {
      lock.unlock();
    }
  }

  /** Takes back a block that no work uses any more. */
  public void release(long block, long blockBytes) {
    takeBack(block, blockBytes);
    returnSurplus();
  }

  /** Likewise without calling the driver. Call {@link #returnSurplus} once no lock is held. */
  public void takeBack(long block, long blockBytes) {
    lock.lock();
    try {
      if (blockBytes > maxSmallBytes && !makeRoomFor(blockBytes)) {
        giveUp(block);
      } else if (blockBytes > SizeClasses.MAX_CLASSED_BYTES) {
        freeHuge.add(Objects.requireNonNull(extents.get(block)));
      } else {
        blocksOf(blockBytes).push(block);
      }
    } finally {
      lock.unlock();
    }
  }

  /** Gives the driver back what exceeds the limit on idle memory. */
  public void returnSurplus() {
    if (unreturned.get() != 0) {
      Releases.each(takeSurplus(), this::giveBack);
    }
  }

  /** What it has of the driver's memory: in blocks that are in use, and kept for reuse. */
  public record Use(long usedBytes, long idleBytes) {}

  public Use use() {
    lock.lock();
    try {
      long idleBytes = freeHuge.stream().mapToLong(Extent::sizeBytes).sum();
      for (FreeBlocks blocks : free) {
        if (blocks != null) {
          idleBytes += blocks.count * blocks.blockBytes + blocks.untouchedEnd - blocks.untouched;
        }
      }
      return new Use(reservedBytes - idleBytes, idleBytes);
    } finally {
      lock.unlock();
    }
  }

  /** Returns the bytes from an address to the end of its block, or -1 if it is not of this pool. */
  long bytesToBlockEnd(long address) {
    lock.lock();
    try {
      Extent extent = extents.floor(address);
      if (extent == null || address - extent.address() >= extent.sizeBytes()) {
        return -1;
      }
      return extent.blockBytes() - (address - extent.address()) % extent.blockBytes();
    } finally {
      lock.unlock();
    }
  }

  /** Gives all memory back to the driver, in use or not. The device is at rest. */
  void close() {
    lock.lock();
    try {
      extents.values().forEach(extent -> giveUp(extent.address()));
    } finally {
      lock.unlock();
    }
    returnSurplus();
  }

  private long takeHuge(long blockBytes) {
    for (int at = 0; at < freeHuge.size(); at++) {
      if (freeHuge.get(at).sizeBytes() == blockBytes) {
        idleLargeBytes -= blockBytes;
        return freeHuge.remove(at).address();
      }
    }
    return 0;
  }

  private FreeBlocks blocksOf(long blockBytes) {
    int index = SizeClasses.index(blockBytes);
    FreeBlocks blocks = free[index];
    if (blocks == null) {
      free[index] = blocks = new FreeBlocks(blockBytes);
    }
    return blocks;
  }

  /** Gets new memory from the driver, and returns its first block. */
  private long obtain(long blockBytes) {
    boolean isSlab = blockBytes <= maxSmallBytes;
    long sizeBytes = isSlab ? SLAB_BYTES : blockBytes;
    long address = askDriver(sizeBytes, isSlab ? SLAB_BYTES : SizeClasses.MAX_ALIGNMENT);
    lock.lock();
    try {
      reservedBytes += sizeBytes;
      extents.add(address, new Extent(address, sizeBytes, blockBytes));
      if (isSlab) {
        // Another thread may have brought a slab meanwhile.
        FreeBlocks blocks = blocksOf(blockBytes);
        blocks.listUntouched();
        blocks.untouched = address + blockBytes;
        blocks.untouchedEnd = address + SLAB_BYTES;
      }
    } finally {
      lock.unlock();
    }
    return address;
  }

  private long askDriver(long sizeBytes, long alignment) {
    try {
      return driver.allocate(kind, sizeBytes, alignment);
    } catch (OffloadException failure) {
      if (failure.code() != ErrorCode.OUT_OF_RESOURCES) {
        throw driver.counting(failure);
      }
    }
    trim();
    try {
      return driver.allocate(kind, sizeBytes, alignment);
    } catch (OffloadException failure) {
      throw driver.counting(failure);
    }
  }

  /** Moves an extent to the surplus. */
  private void giveUp(long address) {
    Extent extent = Objects.requireNonNull(extents.get(address));
    extents.remove(address);
    reservedBytes -= extent.sizeBytes();
    surplus.add(extent);
    unreturned.incrementAndGet();
  }

  private List<Extent> takeSurplus() {
    lock.lock();
    try {
      List<Extent> taken = List.copyOf(surplus);
      surplus.clear();
      return taken;
    } finally {
      lock.unlock();
    }
  }

  private void giveBack(Extent extent) {
    try {
      driver.free(kind, extent.address(), extent.sizeBytes());
    } finally {
      unreturned.decrementAndGet();
    }
  }

  /** Counts a large block as idle if it fits the limit, at the cost of other idle ones. */
  private boolean makeRoomFor(long blockBytes) {
    mostUsedBytes = Math.max(mostUsedBytes, reservedBytes - idleLargeBytes);
    long limitBytes =
        followsUse
            ? Math.min(idleLimitBytes, Math.max(LEAST_IDLE_LIMIT_BYTES, 2 * mostUsedBytes))
            : idleLimitBytes;
    if (blockBytes > limitBytes) {
      return false;
    }
    shrinkIdleLargeTo(limitBytes - blockBytes);
    idleLargeBytes += blockBytes;
    return true;
  }

  private void shrinkIdleLargeTo(long limitBytes) {
    while (!freeHuge.isEmpty() && idleLargeBytes > limitBytes) {
      Extent oldest = freeHuge.removeFirst();
      idleLargeBytes -= oldest.sizeBytes();
      giveUp(oldest.address());
    }
    for (int index = free.length - 1; idleLargeBytes > limitBytes; index--) {
      FreeBlocks blocks = free[index];
      while (blocks != null && blocks.count > 0 && idleLargeBytes > limitBytes) {
        idleLargeBytes -= blocks.blockBytes;
        giveUp(blocks.addresses[--blocks.count]);
      }
    }
  }

  /** Returns once the driver has all idle memory back, what other threads are returning too. */
  private void trim() {
    lock.lock();
    try {
      shrinkIdleLargeTo(0);
      for (FreeBlocks blocks : free) {
        if (blocks != null && blocks.blockBytes <= maxSmallBytes) {
          giveUpEmptySlabs(blocks);
        }
      }
    } finally {
      lock.unlock();
    }
    for (int attempt = 0; unreturned.get() != 0; attempt = Backoff.pause(attempt)) {
      returnSurplus();
    }
  }

  private void giveUpEmptySlabs(FreeBlocks blocks) {
    blocks.listUntouched();
    long[] addresses = blocks.addresses;
    Arrays.sort(addresses, 0, blocks.count);
    int perSlab = (int) (SLAB_BYTES / blocks.blockBytes);
    int kept = 0;
    int next = 0;
    while (next < blocks.count) {
      long slab = addresses[next] & -SLAB_BYTES;
      int last = next + perSlab - 1;
      if (last < blocks.count && (addresses[last] & -SLAB_BYTES) == slab) {
        giveUp(slab);
        next += perSlab;
      } else {
        addresses[kept++] = addresses[next++];
      }
    }
    blocks.count = kept;
  }
}
