package dev.gantry.tool.check;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.NativeFunction;
import java.util.Map;
import java.util.TreeMap;

/** Hands out the pages of a part of the shared memory. */
final class FreeRanges {
  private static final long PAGE_BYTES = 4096;
  private static final int REMOVE = 9;
  private static final NativeFunction ADVISE = NativeFunction.libc("madvise");

  /** The ends of the free ranges, by their starts. */
  private final TreeMap<Long, Long> free = new TreeMap<>();

  FreeRanges(long begin, long end) {
    free.put(begin, end);
  }

  synchronized long take(long sizeBytes, long alignment) {
    long bytes = wholePages(sizeBytes);
    for (Map.Entry<Long, Long> range : free.entrySet()) {
      long begin = range.getKey();
      long end = range.getValue();
      long address = (begin + alignment - 1) & -alignment;
      if (bytes <= end - address) {
        free.remove(begin);
        keep(begin, address);
        keep(address + bytes, end);
        return address;
      }
    }
    throw new OffloadException(ErrorCode.OUT_OF_RESOURCES, "the host device is out of memory");
  }

  synchronized void giveBack(long address, long sizeBytes) {
    long end = address + wholePages(sizeBytes);
    ADVISE.call(address, end - address, REMOVE);
    Map.Entry<Long, Long> before = free.floorEntry(address);
    Long afterEnd = free.remove(end);
    keep(
        before != null && before.getValue() == address ? before.getKey() : address,
        afterEnd == null ? end : afterEnd);
  }

  synchronized boolean isFree(long address) {
    Map.Entry<Long, Long> before = free.floorEntry(address);
    return before != null && address < before.getValue();
  }

  private void keep(long begin, long end) {
    if (begin < end) {
      free.put(begin, end);
    }
  }

  private static long wholePages(long sizeBytes) {
    return (sizeBytes + PAGE_BYTES - 1) & -PAGE_BYTES;
  }
}
