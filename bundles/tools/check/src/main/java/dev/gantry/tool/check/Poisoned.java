package dev.gantry.tool.check;

import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.tool.check.Ranges.Range;
import java.util.List;

/** The poison in what is copied to the host. */
final class Poisoned {
  /** As a double, poison is a signalling NaN, and arithmetic sets one more bit. */
  private static final long QUIET_DOUBLE =
      (long) Memory.POISON << Integer.SIZE | Memory.POISON | 1L << 51;

  private long words;
  private long firstOffset = -1;
  private long lastOffset;

  /** Whether some of it cannot be the padding in front of an eight-byte boundary. */
  private boolean beyondPadding;

  /** Searches ranges of a storage that starts at an address of this process. */
  Poisoned(long hostAddress, List<Range> ranges) {
    for (Range range : ranges) {
      for (long at = (range.begin() + Integer.BYTES - 1) & -Integer.BYTES;
          at + Integer.BYTES <= range.end();
          at += Integer.BYTES) {
        if (NativeMemory.getInt(hostAddress + at) == Memory.POISON) {
          words++;
          firstOffset = firstOffset < 0 ? at : firstOffset;
          lastOffset = at;
          beyondPadding |= (at - range.begin()) % Long.BYTES == 0;
        }
      }
    }
  }

  /** Tells whether a range has a double that arithmetic has made of poison. */
  static boolean hasResult(long hostAddress, Range range) {
    for (long at = (range.begin() + Long.BYTES - 1) & -Long.BYTES;
        at + Long.BYTES <= range.end();
        at += Long.BYTES) {
      if ((NativeMemory.getLong(hostAddress + at) & Long.MAX_VALUE) == QUIET_DOUBLE) {
        return true;
      }
    }
    return false;
  }

  /** Tells whether it can only be a float's or an integer's value, and no padding. */
  boolean isNumber(Range item) {
    return words > 0 && (beyondPadding || item.sizeBytes() == Integer.BYTES);
  }

  long sizeBytes() {
    return words * Integer.BYTES;
  }

  long firstOffset() {
    return firstOffset;
  }

  /**
   * No kernel writes a structure's padding. In an array that repeats, so a lone word at the end is
   * an element.
   */
  boolean isData(Range item, String name) {
    return beyondPadding
        || (words == 1
            && lastOffset + Integer.BYTES == item.end()
            && name.endsWith("]")
            && !name.endsWith(":1]"));
  }
}
