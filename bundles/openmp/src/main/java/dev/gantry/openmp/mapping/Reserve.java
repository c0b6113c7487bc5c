package dev.gantry.openmp.mapping;

import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.memory.MemoryPool;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one construct needs from the driver before it can be placed. Placing happens under the
 * table's lock, where the driver is not called: it lists here what it lacks and is undone, the list
 * is filled outside the lock, and placing starts again and takes the blocks in the same order.
 */
final class Reserve {
  private static final class Block {
    final long sizeBytes;

    /** 0 until the driver has given it. */
    long address;

    long nanos;

    Block(long address, long sizeBytes) {
      this.address = address;
      this.sizeBytes = sizeBytes;
    }
  }

  private ArrayDeque<Block> blocks = new ArrayDeque<>();
  private final Set<Long> wantedTypes = new HashSet<>();
  private boolean used;

  /** Why the driver has refused {@link #refusedBytes}, the smallest size that it has refused. */
  private @Nullable OffloadException refusal;

  private long refusedBytes;

  /** Returns a block, or 0 if the driver has to be asked. It throws if that has been in vain. */
  long take(MemoryPool pool, long sizeBytes) {
    if (!used) {
      return pool.allocateIfAtHand(sizeBytes);
    }
    Block next = blocks.peek();
    long address = next != null && next.sizeBytes == sizeBytes ? blocks.remove().address : 0;
    address = address != 0 ? address : pool.allocateIfAtHand(sizeBytes);
    if (address == 0 && refusal != null && sizeBytes >= refusedBytes) {
      throw refusal;
    }
    return address;
  }

  /** Returns how long the driver took for the next block. */
  long nanosOfNext() {
    Block next = blocks.peek();
    return next == null ? 0 : next.nanos;
  }

  /** Keeps a block for the next attempt, or with the address 0 asks for one. */
  void add(long address, long sizeBytes) {
    used = true;
    blocks.add(new Block(address, sizeBytes));
  }

  void wantType(long hostType) {
    used = true;
    wantedTypes.add(hostType);
  }

  /** Gives the pool the blocks that have not been taken. It does not call the driver. */
  void giveBlocksBack(MemoryPool pool) {
    for (Block block = blocks.poll(); block != null; block = blocks.poll()) {
      if (block.address != 0) {
        pool.takeBack(block.address, block.sizeBytes);
      }
    }
  }

  /** Gets what is lacking, up to the first block that the driver refuses. No lock is held. */
  void fill(OpenDevice device, FortranTypes types) {
    for (long hostType : wantedTypes) {
      types.send(hostType, device);
    }
    wantedTypes.clear();
    for (Block block : blocks) {
      if (block.address == 0) {
        long startNanos = System.nanoTime();
        try {
          block.address = device.pool(MemoryKind.DEVICE).allocate(block.sizeBytes);
        } catch (OffloadException failure) {
          refusal = failure;
          refusedBytes = block.sizeBytes;
          return;
        }
        block.nanos = System.nanoTime() - startNanos;
      }
    }
  }

  /** Releases what is left when the construct has been entered or refused. No lock is held. */
  void close(OpenDevice device) {
    if (used) {
      used = false;
      refusal = null;
      wantedTypes.clear();
      giveBlocksBack(device.pool(MemoryKind.DEVICE));
      blocks = new ArrayDeque<>();
      device.pool(MemoryKind.DEVICE).returnSurplus();
    }
  }
}
