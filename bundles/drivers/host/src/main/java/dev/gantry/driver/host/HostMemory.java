package dev.gantry.driver.host;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.NativeFunction;

/** Device memory, taken from the kernel so that the program's own heap is left alone. */
final class HostMemory {
  private static final long PAGE_BYTES = 4096;
  private static final long HUGE_PAGE_BYTES = 2 << 20;
  private static final int READ_WRITE = 3;
  private static final int PRIVATE_ANONYMOUS = 0x22;
  private static final int ADVISE_HUGE_PAGES = 14;
  private static final int DONT_NEED = 4;

  /** A larger block may be used sparsely, so it gets huge pages only where a copy fills them. */
  private static final long MAX_DENSE_BYTES = 256 << 20;

  private static final Holes HOLES = new Holes();

  private static final NativeFunction MMAP = NativeFunction.libc("mmap");
  private static final NativeFunction MUNMAP = NativeFunction.libc("munmap");
  private static final NativeFunction MADVISE = NativeFunction.libc("madvise");

  private HostMemory() {}

  static long map(long sizeBytes, long alignment) {
    long bytes = wholePages(sizeBytes);
    boolean huge = bytes >= HUGE_PAGE_BYTES;
    long hole = huge || alignment > PAGE_BYTES ? 0 : HOLES.take(bytes);
    if (hole != 0) {
      return hole;
    }
    long boundary = Math.max(alignment, huge ? HUGE_PAGE_BYTES : PAGE_BYTES);
    long reservedBytes = bytes + boundary - PAGE_BYTES;
    long reserved = MMAP.call(0, reservedBytes, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0);
    if (reserved == -1) {
      throw new OffloadException(ErrorCode.OUT_OF_RESOURCES, "the host device is out of memory");
    }
    long address = (reserved + boundary - 1) & -boundary;
    unmap(reserved, address - reserved);
    unmap(address + bytes, reserved + reservedBytes - address - bytes);
    if (huge && bytes <= MAX_DENSE_BYTES) {
      MADVISE.call(address, bytes, ADVISE_HUGE_PAGES);
    }
    return address;
  }

  /** Comes before a range is written as a whole. */
  static void willFill(long address, long sizeBytes) {
    if (sizeBytes >= MAX_DENSE_BYTES / 2) {
      long begin = (address + HUGE_PAGE_BYTES - 1) & -HUGE_PAGE_BYTES;
      MADVISE.call(begin, (address + sizeBytes - begin) & -HUGE_PAGE_BYTES, ADVISE_HUGE_PAGES);
    }
  }

  /**
   * Each hole costs one of the process's 65,530 memory areas, so a small one gives back only its
   * pages.
   */
  static void free(long address, long sizeBytes) {
    long bytes = wholePages(sizeBytes);
    if (bytes < HUGE_PAGE_BYTES) {
      MADVISE.call(address, bytes, DONT_NEED);
    }
    Holes.Hole large = HOLES.add(address, bytes, HUGE_PAGE_BYTES);
    if (large != null) {
      unmap(large.address(), large.sizeBytes());
    }
  }

  private static void unmap(long address, long sizeBytes) {
    if (sizeBytes > 0) {
      MUNMAP.call(address, wholePages(sizeBytes));
    }
  }

  private static long wholePages(long sizeBytes) {
    return (sizeBytes + PAGE_BYTES - 1) & -PAGE_BYTES;
  }
}
