package dev.gantry.tool.check;

import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.tool.Storage;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/**
 * The margins around one storage. Their whole pages are given back to the system, so any access
 * makes one resident again. The bytes that share a page with the data hold poison, which shows
 * writes.
 */
final class Fence {
  /** Where an access went. */
  enum Breach {
    BEFORE,
    AFTER
  }

  private static final long PAGE_BYTES = 4096;
  private static final int DONT_NEED = 4;
  private static final int REMOVE = 9;
  private static final int NO_HUGE_PAGES = 15;
  private static final int BATCH_PAGES = 4096;
  private static final NativeFunction ADVISE = NativeFunction.libc("madvise");
  private static final NativeFunction RESIDENCY = NativeFunction.libc("mincore");

  /** Asking about this much takes little longer than asking at all. */
  private static final long NEAR_BYTES = 32 * PAGE_BYTES;

  final Storage storage;
  private final long begin;
  private final long end;
  private final long firstPage;
  private final long pagesEnd;
  private boolean watchesPages;

  Fence(Storage storage) {
    this.storage = storage;
    begin = storage.deviceAddress();
    end = begin + storage.sizeBytes();
    firstPage = begin & -PAGE_BYTES;
    pagesEnd = (end + PAGE_BYTES - 1) & -PAGE_BYTES;
    arm();
  }

  /**
   * Returns an access since the last call, or null. Unless thorough, it looks only near the data.
   */
  synchronized @Nullable Breach inspect(boolean thorough) {
    Breach breach = find(thorough ? Long.MAX_VALUE : NEAR_BYTES);
    if (breach != null) {
      arm();
    }
    return breach;
  }

  private @Nullable Breach find(long reachBytes) {
    long afterBytes =
        watchesPages ? Math.min(end + storage.bytesAfter() - pagesEnd, reachBytes) : 0;
    if (!isPoison(end, pagesEnd) || anyResident(pagesEnd, afterBytes)) {
      return Breach.AFTER;
    }
    long beforeBytes =
        watchesPages ? Math.min(firstPage - (begin - storage.bytesBefore()), reachBytes) : 0;
    return !isPoison(firstPage, begin) || anyResident(firstPage - beforeBytes, beforeBytes)
        ? Breach.BEFORE
        : null;
  }

  private void arm() {
    watchesPages =
        release(begin - storage.bytesBefore(), firstPage)
            && release(pagesEnd, end + storage.bytesAfter());
    NativeMemory.segment(firstPage, begin - firstPage)
        .copyFrom(Memory.poison(0, begin - firstPage));
    NativeMemory.segment(end, pagesEnd - end).copyFrom(Memory.poison(0, pagesEnd - end));
  }

  private static boolean isPoison(long from, long to) {
    return NativeMemory.segment(from, to - from).mismatch(Memory.poison(0, to - from)) < 0;
  }

  private static boolean release(long from, long to) {
    ADVISE.call(from, to - from, NO_HUGE_PAGES); // It fails only where there are none.
    // The first is for memory that is shared with a worker.
    return (int) ADVISE.call(from, to - from, REMOVE) == 0
        || (int) ADVISE.call(from, to - from, DONT_NEED) == 0;
  }

  private static boolean anyResident(long address, long sizeBytes) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment flags =
          arena.allocate(Math.min(sizeBytes / PAGE_BYTES, BATCH_PAGES) + Long.BYTES);
      for (long done = 0; done < sizeBytes; done += BATCH_PAGES * PAGE_BYTES) {
        long pages = Math.min((sizeBytes - done) / PAGE_BYTES, BATCH_PAGES);
        if ((int) RESIDENCY.call(address + done, pages * PAGE_BYTES, flags.address()) != 0) {
          return false;
        }
        for (long page = 0; page < pages; page++) {
          if ((flags.get(ValueLayout.JAVA_BYTE, page) & 1) != 0) {
            return true;
          }
        }
      }
      return false;
    }
  }
}
