package dev.gantry.lending.client;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.NativeFunction;

/**
 * A remote device's pinned memory, which is this process's. It lies in a range that Linux hands out
 * only on request, so its addresses can be told from a server's.
 */
final class PinnedMemory {
  private static final long BEGIN = 0x3000_0000_0000L;
  private static final long RANGE_BYTES = 1L << 44;
  private static final long PAGE_BYTES = 4096;
  private static final int READ_WRITE = 3;
  private static final int PRIVATE_ANONYMOUS_IF_FREE = 0x100022;

  /** Each attempt looks twice as far ahead. */
  private static final int ATTEMPTS = 20;

  private static final NativeFunction MMAP = NativeFunction.libc("mmap");
  private static final NativeFunction MUNMAP = NativeFunction.libc("munmap");

  /** Guarded by the class. */
  private static long nextOffset;

  private PinnedMemory() {}

  static boolean holds(long address) {
    return address >= BEGIN && address < BEGIN + RANGE_BYTES;
  }

  static long requireOutside(long serversAddress) {
    if (holds(serversAddress)) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED,
          "the server's memory lies in the range that is kept for pinned memory");
    }
    return serversAddress;
  }

  static synchronized long map(long sizeBytes, long alignment) {
    long boundary = Math.max(alignment, PAGE_BYTES);
    for (int attempt = 0; attempt < ATTEMPTS && sizeBytes < RANGE_BYTES; attempt++) {
      long offset = (nextOffset + (PAGE_BYTES << attempt << 10) + boundary - 1) & -boundary;
      offset = offset + sizeBytes > RANGE_BYTES ? 0 : offset;
      nextOffset = offset;
      if (MMAP.call(BEGIN + offset, sizeBytes, READ_WRITE, PRIVATE_ANONYMOUS_IF_FREE, -1, 0)
          == BEGIN + offset) {
        nextOffset += sizeBytes;
        return BEGIN + offset;
      }
    }
    throw new OffloadException(ErrorCode.OUT_OF_RESOURCES, "the host is out of memory");
  }

  static void unmap(long address, long sizeBytes) {
    MUNMAP.call(address, sizeBytes);
  }
}
