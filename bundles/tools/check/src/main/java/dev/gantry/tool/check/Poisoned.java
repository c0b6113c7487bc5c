package dev.gantry.tool.check;

import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.tool.check.Ranges.Range;
import java.util.List;

/** The poison in what has just been copied to the host. */
final class Poisoned {
  private long words;
  private long firstOffset = -1;
  private long lastOffset;

  /** Whether some of it cannot be the padding in front of an eight-byte boundary. */
  private boolean beyondPadding;

  /** Searches ranges of a storage that starts at a host address. */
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
