package dev.gantry.tool.check;

import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.tool.Storage;
import dev.gantry.tool.check.Ranges.Range;
import java.lang.foreign.Arena;

/** Recognises flang's descriptors of arrays and pointers, which are not the program's data. */
final class FortranDescriptors {
  // As ISO_Fortran_binding.h has them.
  private static final int VERSION = 20240719;
  private static final int VERSION_OFFSET = 16;
  private static final int RANK_OFFSET = 20;
  private static final int HEAD_BYTES = 24;
  private static final int AXIS_BYTES = 24;
  private static final int ADDENDUM_BYTES = 16;
  private static final int HAS_ADDENDUM = 1 << 24;
  private static final int MAX_BYTES = HEAD_BYTES + 15 * AXIS_BYTES + ADDENDUM_BYTES;

  private FortranDescriptors() {}

  /** flang moves a descriptor under its array's name: whole, or its address and the rest apart. */
  static boolean isOne(Storage storage, long hostAddress, long sizeBytes) {
    if (sizeBytes > MAX_BYTES) {
      return false;
    }
    long first = Math.max(hostAddress - Long.BYTES, storage.hostAddress());
    try (Arena arena = Arena.ofConfined()) {
      long head = arena.allocate(HEAD_BYTES).address();
      for (long start = hostAddress; start >= first; start -= Long.BYTES) {
        if (start + HEAD_BYTES <= storage.hostAddress() + storage.sizeBytes()
            && Memory.tryCopy(head, start, HEAD_BYTES)
            && sizeAt(head) > 0) {
          return true;
        }
      }
      return false;
    }
  }

  /** Returns those in a range of offsets from an address. */
  static Ranges within(long address, Range range) {
    Ranges found = new Ranges();
    for (long at = (range.begin() + Long.BYTES - 1) & -Long.BYTES;
        at + HEAD_BYTES <= range.end();
        at += Long.BYTES) {
      long sizeBytes = sizeAt(address + at);
      if (sizeBytes > 0) {
        found.add(new Range(at, at + sizeBytes));
      }
    }
    return found;
  }

  /** Returns 0 if none starts there. */
  private static long sizeAt(long address) {
    int fields = NativeMemory.getInt(address + RANK_OFFSET);
    return NativeMemory.getInt(address + VERSION_OFFSET) != VERSION
        ? 0
        : HEAD_BYTES
            + (fields & 0xFFL) * AXIS_BYTES
            + ((fields & HAS_ADDENDUM) != 0 ? ADDENDUM_BYTES : 0);
  }
}
