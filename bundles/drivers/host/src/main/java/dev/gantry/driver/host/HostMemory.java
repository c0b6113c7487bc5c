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
  private static final int PHYSICAL_PAGES = 85;

  private static final NativeFunction MMAP = NativeFunction.libc("mmap");
  private static final NativeFunction MUNMAP = NativeFunction.libc("munmap");
  private static final NativeFunction MADVISE = NativeFunction.libc("madvise");

  private HostMemory() {}

  static long physicalBytes() {
    return NativeFunction.libc("sysconf").call(PHYSICAL_PAGES) * PAGE_BYTES;
  }

  static long map(long sizeBytes, long alignment) {
    long bytes = wholePages(sizeBytes);
    boolean huge = bytes >= HUGE_PAGE_BYTES;
    long boundary = Math.max(alignment, huge ? HUGE_PAGE_BYTES : PAGE_BYTES);
    long reservedBytes = bytes + boundary - PAGE_BYTES;
    long reserved = MMAP.call(0, reservedBytes, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0);
    if (reserved == -1) {
      throw new OffloadException(ErrorCode.OUT_OF_RESOURCES, "the host device is out of memory");
    }
    long address = (reserved + boundary - 1) & -boundary;
    unmap(reserved, address - reserved);
    unmap(address + bytes, reserved + reservedBytes - address - bytes);
    if (huge) {
      MADVISE.call(address, bytes, ADVISE_HUGE_PAGES);
    }
    return address;
  }

  static void unmap(long address, long sizeBytes) {
    if (sizeBytes > 0) {
      MUNMAP.call(address, wholePages(sizeBytes));
    }
  }

  private static long wholePages(long sizeBytes) {
    return (sizeBytes + PAGE_BYTES - 1) & -PAGE_BYTES;
  }
}
