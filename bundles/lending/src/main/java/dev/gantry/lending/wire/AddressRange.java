package dev.gantry.lending.wire;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.NativeFunction;

/**
 * Addresses that Linux hands out only on request. What is mapped here can be told from other
 * memory, and is free in another process too. Blocks lie apart, and an address is not soon reused.
 */
public final class AddressRange {
  /** For memory that this process has in common with a worker. */
  public static final AddressRange SHARED = new AddressRange(0x2000_0000_0000L);

  /**
   * For a remote device's pinned memory, which is this process's alone. It lies above the mapping
   * checker's range, which ends at 0x4820_0000_0000.
   */
  public static final AddressRange PINNED = new AddressRange(0x4900_0000_0000L);

  private static final long RANGE_BYTES = 1L << 43;
  private static final long PAGE_BYTES = 4096;
  private static final int READ_WRITE = 3;
  private static final int PRIVATE_ANONYMOUS_IF_FREE = 0x100022;
  private static final int SHARED_IF_FREE = 0x100001;
  private static final int NO_FILE = -1;

  /** Each attempt looks twice as far ahead. */
  private static final int ATTEMPTS = 20;

  private static final NativeFunction MMAP = NativeFunction.libc("mmap");
  private static final NativeFunction MUNMAP = NativeFunction.libc("munmap");

  private final long begin;

  /** Guarded by this. */
  private long nextOffset;

  private AddressRange(long begin) {
    this.begin = begin;
  }

  public boolean holds(long address) {
    return address >= begin && address < end();
  }

  /** Maps new private memory. */
  public long map(long sizeBytes, long alignment) {
    return map(sizeBytes, alignment, NO_FILE);
  }

  public static void unmap(long address, long sizeBytes) {
    MUNMAP.call(address, sizeBytes);
  }

  long end() {
    return begin + RANGE_BYTES;
  }

  /** Maps the part of a file whose offset is the address that this chooses. */
  synchronized long map(long sizeBytes, long alignment, int file) {
    long boundary = Math.max(alignment, PAGE_BYTES);
    for (int attempt = 0; attempt < ATTEMPTS && sizeBytes < RANGE_BYTES; attempt++) {
      long offset = (nextOffset + (PAGE_BYTES << attempt << 10) + boundary - 1) & -boundary;
      offset = offset + sizeBytes > RANGE_BYTES ? 0 : offset;
      nextOffset = offset;
      if (mapAt(begin + offset, sizeBytes, file)) {
        nextOffset += sizeBytes;
        return begin + offset;
      }
    }
    throw new OffloadException(ErrorCode.OUT_OF_RESOURCES, "the host is out of memory");
  }

  static boolean mapAt(long address, long sizeBytes, int file) {
    return file == NO_FILE
        ? MMAP.call(address, sizeBytes, READ_WRITE, PRIVATE_ANONYMOUS_IF_FREE, NO_FILE, 0)
            == address
        : MMAP.call(address, sizeBytes, READ_WRITE, SHARED_IF_FREE, file, address) == address;
  }
}
