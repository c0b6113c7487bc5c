package dev.gantry.core;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reuses one kind of a device's memory, because a driver's own calls take microseconds. */
public final class MemoryPool {
  /** Slabs are aligned to their size, so a small block's address gives its slab. */
  private static final long SLAB_BYTES = 256 * 1024;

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
  }

  private final OpenDevice owner;
  private final MemoryKind kind;
  private final long idleLimitBytes;

  /** Guards all below. Only the driver's own locks rank under it. */
  private final SpinLock lock = new SpinLock();

  private final @Nullable FreeBlocks[] free = new FreeBlocks[SizeClasses.COUNT];
  private final AddressIndex<Extent> extents = new AddressIndex<>();
  private long idleLargeBytes;
  private long reservedBytes;

  MemoryPool(OpenDevice owner, MemoryKind kind, long idleLimitBytes) {
    this.owner = owner;
    this.kind = kind;
    this.idleLimitBytes = idleLimitBytes;
  }

  /** Identifies the driver allocation that holds a block. No one copy may span two of them. */
  public static long extentOf(long block, long blockBytes) {
    return blockBytes <= SizeClasses.MAX_SMALL_BYTES ? block & -SLAB_BYTES : block;
  }

  /** Returns a block of a size that {@link SizeClasses#blockBytes} gave. */
  public long allocate(long blockBytes) {
    lock.lock();
    try {
      FreeBlocks blocks = blocksOf(blockBytes);
      if (blocks.count == 0) {
        return carve(blocks);
      }
      if (blockBytes > SizeClasses.MAX_SMALL_BYTES) {
        idleLargeBytes -= blockBytes;
      }
      return blocks.addresses[--blocks.count];
    } finally {
      lock.unlock();
    }
  }

  /** Takes back a block that no work uses any more. */
  public void release(long block, long blockBytes) {
    lock.lock();
    try {
      if (blockBytes <= SizeClasses.MAX_SMALL_BYTES || makeRoomFor(blockBytes)) {
        blocksOf(blockBytes).push(block);
      } else {
        giveBack(block, blockBytes);
      }
    } finally {
      lock.unlock();
    }
  }

  /** What it has of the driver's memory: in blocks that are in use, and kept for reuse. */
  public record Use(long usedBytes, long idleBytes) {}

  public Use use() {
    lock.lock();
    try {
      long idleBytes = 0;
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

  /** Gives all memory back to the driver, in use or not. The device's gate is shut and empty. */
  void close() {
    Releases.each(extents.values(), extent -> giveBack(extent.address(), extent.sizeBytes()));
  }

  private FreeBlocks blocksOf(long blockBytes) {
    int index = SizeClasses.index(blockBytes);
    FreeBlocks blocks = free[index];
    if (blocks == null) {
      free[index] = blocks = new FreeBlocks(blockBytes);
    }
    return blocks;
  }

  private long carve(FreeBlocks blocks) {
    long blockBytes = blocks.blockBytes;
    if (blockBytes > SizeClasses.MAX_SMALL_BYTES) {
      return obtain(blockBytes, SizeClasses.MAX_ALIGNMENT, blockBytes);
    }
    if (blocks.untouched + blockBytes > blocks.untouchedEnd) {
      blocks.untouched = obtain(SLAB_BYTES, SLAB_BYTES, blockBytes);
      blocks.untouchedEnd = blocks.untouched + SLAB_BYTES;
    }
    blocks.untouched += blockBytes;
    return blocks.untouched - blockBytes;
  }

  private long obtain(long sizeBytes, long alignment, long blockBytes) {
    long address;
    try {
      address = owner.driverDevice().allocate(kind, sizeBytes, alignment);
    } catch (OffloadException failure) {
      if (failure.code() != ErrorCode.OUT_OF_RESOURCES) {
        throw owner.counting(failure);
      }
      address = obtainAfterTrim(sizeBytes, alignment);
    }
    reservedBytes += sizeBytes;
    extents.add(address, new Extent(address, sizeBytes, blockBytes));
    return address;
  }

  private long obtainAfterTrim(long sizeBytes, long alignment) {
    trim();
    try {
      return owner.driverDevice().allocate(kind, sizeBytes, alignment);
    } catch (OffloadException failure) {
      throw owner.counting(failure);
    }
  }

  private void giveBack(long address, long sizeBytes) {
    reservedBytes -= sizeBytes;
    extents.remove(address);
    owner.driverDevice().free(kind, address, sizeBytes);
  }

  /** Counts a large block as idle if it fits the limit, at the cost of other idle ones. */
  private boolean makeRoomFor(long blockBytes) {
    if (blockBytes > idleLimitBytes) {
      return false;
    }
    shrinkIdleLargeTo(idleLimitBytes - blockBytes);
    idleLargeBytes += blockBytes;
    return true;
  }

  private void shrinkIdleLargeTo(long limitBytes) {
    for (int index = free.length - 1; idleLargeBytes > limitBytes; index--) {
      FreeBlocks blocks = free[index];
      while (blocks != null && blocks.count > 0 && idleLargeBytes > limitBytes) {
        idleLargeBytes -= blocks.blockBytes;
        giveBack(blocks.addresses[--blocks.count], blocks.blockBytes);
      }
    }
  }

  private void trim() {
    shrinkIdleLargeTo(0);
    for (FreeBlocks blocks : free) {
      if (blocks != null && blocks.blockBytes <= SizeClasses.MAX_SMALL_BYTES) {
        giveBackEmptySlabs(blocks);
      }
    }
  }

  private void giveBackEmptySlabs(FreeBlocks blocks) {
    for (;
        blocks.untouched + blocks.blockBytes <= blocks.untouchedEnd;
        blocks.untouched += blocks.blockBytes) {
      blocks.push(blocks.untouched);
    }
    long[] addresses = blocks.addresses;
    Arrays.sort(addresses, 0, blocks.count);
    int perSlab = (int) (SLAB_BYTES / blocks.blockBytes);
    int kept = 0;
    int next = 0;
    while (next < blocks.count) {
      long slab = addresses[next] & -SLAB_BYTES;
      int last = next + perSlab - 1;
      if (last < blocks.count && (addresses[last] & -SLAB_BYTES) == slab) {
        giveBack(slab, SLAB_BYTES);
        next += perSlab;
      } else {
        addresses[kept++] = addresses[next++];
      }
    }
    blocks.count = kept;
  }
}
