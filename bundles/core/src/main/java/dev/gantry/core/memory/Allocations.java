package dev.gantry.core.memory;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.core.concurrent.SpinLock;
import dev.gantry.core.observe.Log;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The memory that programs allocate on a device by name, so that misuse of it can be refused. */
public final class Allocations {
  /** What malloc gives, raised to a cache line so that vector code need not care. */
  private static final long ALIGNMENT = 64;

  /** A live allocation. */
  public record Allocation(long address, long sizeBytes, MemoryKind kind, long blockBytes) {}

  private final DeviceMemory owner;

  /** Guards {@link #live}. Nothing ranks under it. */
  private final SpinLock lock = new SpinLock();

  private final AddressIndex<Allocation> live = new AddressIndex<>();

  Allocations(DeviceMemory owner) {
    this.owner = owner;
  }

  public long allocate(MemoryKind kind, long sizeBytes) {
    return allocate(kind, sizeBytes, 0);
  }

  /** Likewise, with unused bytes after it. */
  public long allocate(MemoryKind kind, long sizeBytes, long slackBytes) {
    if (sizeBytes <= 0 || sizeBytes > SizeClasses.MAX_BYTES) {
      throw new OffloadException(
          ErrorCode.INVALID_SIZE,
          "a size of " + Long.toUnsignedString(sizeBytes) + " bytes is impossible");
    }
    long blockBytes = SizeClasses.blockBytes(sizeBytes + slackBytes, ALIGNMENT);
    long address;
    try {
      address = owner.pool(kind).allocate(blockBytes);
    } catch (OffloadException failure) {
      throw failure.within("cannot allocate " + sizeBytes + " bytes");
    }
    lock.lock();
    try {
      live.add(address, new Allocation(address, sizeBytes, kind, blockBytes));
    } finally {
      lock.unlock();
    }
    return address;
  }

  /** Frees an allocation, or returns false and changes nothing if none starts at this address. */
  public boolean free(long address) {
    Allocation allocation;
    lock.lock();
    try {
      allocation = live.get(address);
      live.remove(address);
    } finally {
      lock.unlock();
    }
    if (allocation != null) {
      owner.pool(allocation.kind()).release(address, allocation.blockBytes());
    }
    return allocation != null;
  }

  /** Returns the allocation that holds an address. */
  public @Nullable Allocation holding(long address) {
    lock.lock();
    try {
      Allocation allocation = live.floor(address);
      return allocation != null && address - allocation.address() < allocation.sizeBytes()
          ? allocation
          : null;
    } finally {
      lock.unlock();
    }
  }

  public List<Allocation> all() {
    lock.lock();
    try {
      return List.copyOf(live.values());
    } finally {
      lock.unlock();
    }
  }

  /** Tells whether some are pinned or shared, which the host uses without passing the gate. */
  public boolean anyUsedByHost() {
    lock.lock();
    try {
      return live.values().stream().anyMatch(allocation -> allocation.kind() != MemoryKind.DEVICE);
    } finally {
      lock.unlock();
    }
  }

  /** May be out of date by the time it returns, as it takes no lock. */
  public int count() {
    return live.size();
  }

  /**
   * Throws if a range leaves the allocation or pool block that {@code base} points into. Memory
   * from elsewhere, such as a global or the vendor's own allocator, cannot be checked.
   */
  public void checkRange(long base, long offset, long sizeBytes) {
    Allocation allocation = holding(base);
    long room =
        allocation != null
            ? allocation.address() + allocation.sizeBytes() - base
            : owner.pool(MemoryKind.DEVICE).bytesToBlockEnd(base);
    if (room >= 0 && offset > room - sizeBytes) {
      throw new OffloadException(
          ErrorCode.INVALID_SIZE,
          sizeBytes
              + " bytes at offset "
              + offset
              + " from "
              + Log.hex(base)
              + " reach past the end of the allocation, which has "
              + room
              + " bytes from there");
    }
  }
}
