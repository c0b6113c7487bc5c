package dev.gantry.openmp.binary;

import dev.gantry.MemoryKind;
import dev.gantry.core.concurrent.SpinLock;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.memory.MemoryPool;
import dev.gantry.core.memory.Scratch;
import dev.gantry.core.memory.SizeClasses;
import dev.gantry.core.transfer.Transfers;
import dev.gantry.spi.ffi.NativeMemory;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The blocks in which an image's teams reduce: counters at 0, and the address of the records that
 * follow. Gantry's device runtime leaves the counters at 0, so a later launch needs no copy.
 */
public final class LaunchEnvironments {
  /** Where a compiler's runtime expects the address of the records. */
  public enum Layout {
    CLANG_22(8),
    CLANG_23(0);

    private final int recordsAddressOffset;

    Layout(int recordsAddressOffset) {
      this.recordsAddressOffset = recordsAddressOffset;
    }
  }

  /** One launch at a time uses it. */
  public record Block(long address, long sizeBytes, Layout layout) {}

  private static final int HEADER_BYTES = 32;
  private static final int RECORDS_OFFSET = 256;
  private static final long MAX_IDLE_BYTES = 16 << 20;
  private static final int MAX_IDLE_BLOCKS = 64;

  private final OpenDevice device;
  private final boolean reusable;

  /** Guards the two below. Nothing ranks under it. */
  private final SpinLock lock = new SpinLock();

  private final List<Block> idle = new ArrayList<>();
  private long idleBytes;

  LaunchEnvironments(OpenDevice device, boolean reusable) {
    this.device = device;
    this.reusable = reusable;
  }

  /** Returns a block that is ready once the copies have run, to which it may add one. */
  public Block take(Layout layout, long recordsBytes, Transfers copies, Scratch scratch) {
    long sizeBytes = SizeClasses.blockBytes(RECORDS_OFFSET + recordsBytes, RECORDS_OFFSET);
    Block ready = takeIdle(layout, sizeBytes);
    if (ready != null) {
      return ready;
    }
    long address = device.pool(MemoryKind.DEVICE).allocate(sizeBytes);
    long header = scratch.take(HEADER_BYTES);
    NativeMemory.fill(header, (byte) 0, HEADER_BYTES);
    NativeMemory.putLong(header + layout.recordsAddressOffset, address + RECORDS_OFFSET);
    copies.add(address, header, HEADER_BYTES, MemoryPool.extentOf(address, sizeBytes), 0);
    return new Block(address, sizeBytes, layout);
  }

  /** Takes a block back. Only a kernel that ran to its end has left the counters at 0. */
  public void giveBack(Block block, boolean ranToEnd) {
    if (!(reusable && ranToEnd && keep(block))) {
      free(block);
    }
  }

  /** Frees the idle blocks. No kernel of the image is running. */
  void release() {
    idle.forEach(this::free);
    idle.clear();
    idleBytes = 0;
  }

  private @Nullable Block takeIdle(Layout layout, long sizeBytes) {
    lock.lock();
    try {
      for (int at = idle.size() - 1; at >= 0; at--) {
        Block block = idle.get(at);
        if (block.layout() == layout && block.sizeBytes() >= sizeBytes) {
          idleBytes -= block.sizeBytes();
          return idle.remove(at);
        }
      }
      return null;
    } finally {
      lock.unlock();
    }
  }

  private boolean keep(Block block) {
    lock.lock();
    try {
      boolean fits =
          idle.size() < MAX_IDLE_BLOCKS && idleBytes + block.sizeBytes() <= MAX_IDLE_BYTES;
      if (fits) {
        idle.add(block);
        idleBytes += block.sizeBytes();
      }
      return fits;
    } finally {
      lock.unlock();
    }
  }

  private void free(Block block) {
    device.pool(MemoryKind.DEVICE).release(block.address(), block.sizeBytes());
  }
}
