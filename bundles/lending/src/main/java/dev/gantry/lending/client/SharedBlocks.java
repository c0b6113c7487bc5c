package dev.gantry.lending.client;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.lending.wire.AddressRange;
import dev.gantry.lending.wire.SharedFile;
import dev.gantry.spi.ffi.NativeFunction;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The blocks of memory that this process has in common with one worker. Only this side makes them,
 * so an address that passes {@link #holds} is safe to touch, whoever has named it.
 */
final class SharedBlocks {
  private static final int PHYSICAL_PAGES = 85;
  private static final long PAGE_BYTES = 4096;
  private static final long PHYSICAL_BYTES =
      NativeFunction.libc("sysconf").call(PHYSICAL_PAGES) * PAGE_BYTES;

  /**
   * @param kernelAddress where kernels find it, or 0 if they cannot
   */
  record Block(long address, long sizeBytes, long kernelAddress) {}

  private final SharedFile file;
  private final ConcurrentSkipListMap<Long, Block> blocks = new ConcurrentSkipListMap<>();

  SharedBlocks(SharedFile file) {
    this.file = file;
  }

  /** Maps a block, whose address by kernels the function finds out from its address here. */
  long add(long sizeBytes, long alignment, LongUnaryOperator tellWorker) {
    // The system refuses this for private memory, but reserves nothing for a file's.
    if (sizeBytes > PHYSICAL_BYTES) {
      throw new OffloadException(ErrorCode.OUT_OF_RESOURCES, "the host is out of memory");
    }
    long address = file.map(sizeBytes, alignment);
    try {
      blocks.put(address, new Block(address, sizeBytes, tellWorker.applyAsLong(address)));
      return address;
    } catch (RuntimeException refused) {
      AddressRange.unmap(address, sizeBytes);
      throw refused;
    }
  }

  void remove(long address) {
    Block block = blocks.remove(address);
    if (block != null) {
      file.discard(address, block.sizeBytes());
      AddressRange.unmap(address, block.sizeBytes());
    }
  }

  boolean holds(long address, long sizeBytes) {
    Block block = blockOf(address);
    return block != null
        && sizeBytes >= 0
        && sizeBytes <= block.address() + block.sizeBytes() - address;
  }

  /** Returns 0 if kernels cannot reach an address, or it is in no block. */
  long kernelAddressOf(long address) {
    Block block = blockOf(address);
    return block == null || block.kernelAddress() == 0
        ? 0
        : block.kernelAddress() + address - block.address();
  }

  void discardAll() {
    blocks.values().forEach(block -> file.discard(block.address(), block.sizeBytes()));
  }

  void removeAll() {
    blocks.keySet().forEach(this::remove);
  }

  private @Nullable Block blockOf(long address) {
    Map.Entry<Long, Block> below =
        AddressRange.SHARED.holds(address) ? blocks.floorEntry(address) : null;
    return below == null || address - below.getKey() >= below.getValue().sizeBytes()
        ? null
        : below.getValue();
  }
}
