package dev.gantry.openmp.mapping;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.NativeMemory;
import java.util.Arrays;

/**
 * Walks the contiguous pieces of an array section with strides or several dimensions.
 *
 * <p>For each dimension clang 22 gives the lower bound in elements, the count, and the step in
 * bytes, which is the stride times the size of the dimension's element; a last entry gives the size
 * of the innermost element. The sizes of outer elements, which scale the lower bounds, are not
 * given. They are taken from the section's text where the program was built with -g; otherwise the
 * smallest stride with which the section fits its mapping is assumed.
 */
final class StridedSection {
  private static final int MAX_DIMENSIONS = 32;
  private static final int DIMENSION_BYTES = 24;

  private final long[] lowerBounds = new long[MAX_DIMENSIONS];
  private final long[] counts = new long[MAX_DIMENSIONS];
  private final long[] stepBytes = new long[MAX_DIMENSIONS];
  private final long[] positions = new long[MAX_DIMENSIONS];

  /** The strides that the section's text states, or 0; kept for the last name that was seen. */
  private final long[] statedStrides = new long[MAX_DIMENSIONS];

  private long statedName;
  private int rank;
  private int walkedRank;
  private long elementBytes;
  private long pieceBegin;
  private long pieceBytes;

  /** Moves to the first piece, or returns false if the section is empty. */
  boolean read(MapList.Entry entry, MapList entries, MappingTable table, boolean boundsInBytes) {
    for (rank = 0; readDimension(entry, rank); rank++) {
      if (counts[rank] <= 0) {
        return false;
      }
    }
    elementBytes = stepBytes[rank] * counts[rank];
    boolean member = MapType.parent(entry.type) >= 0 && !entry.has(MapType.POINTER_AND_OBJECT);
    if (member) {
      pieceBegin = beginOfMember(entry, entries);
    } else if (boundsInBytes) {
      pieceBegin = entry.objectBase();
      for (int dimension = 0; dimension < rank; dimension++) {
        pieceBegin += lowerBounds[dimension];
      }
    } else {
      pieceBegin = beginOfArray(entry, table);
    }
    pieceBytes = elementBytes;
    for (walkedRank = rank;
        walkedRank > 0 && (stepBytes[walkedRank - 1] == pieceBytes || counts[walkedRank - 1] == 1);
        walkedRank--) {
      pieceBytes *= counts[walkedRank - 1];
    }
    return true;
  }

  long pieceBegin() {
    return pieceBegin;
  }

  long pieceBytes() {
    return pieceBytes;
  }

  long pieceCount() {
    long pieces = 1;
    for (int dimension = 0; dimension < walkedRank; dimension++) {
      pieces *= counts[dimension];
    }
    return pieces;
  }

  /** Moves to the next piece, or returns false after the last. */
  boolean advance() {
    for (int dimension = walkedRank - 1; dimension >= 0; dimension--) {
      pieceBegin += stepBytes[dimension];
      if (++positions[dimension] < counts[dimension]) {
        return true;
      }
      pieceBegin -= counts[dimension] * stepBytes[dimension];
      positions[dimension] = 0;
    }
    return false;
  }

  /**
   * Reads one entry, and returns false if it is the last, which spans one element. The map entry's
   * size counts them, except that where the innermost length is not a constant, clang leaves that
   * length's bytes there.
   */
  private boolean readDimension(MapList.Entry entry, int dimension) {
    long at = entry.begin + (long) dimension * DIMENSION_BYTES;
    if (dimension == MAX_DIMENSIONS || NativeMemory.getLong(at + 16) <= 0) {
      throw new OffloadException(
          ErrorCode.INVALID_SIZE,
          "an array section needs positive strides and fewer than "
              + MAX_DIMENSIONS
              + " dimensions");
    }
    lowerBounds[dimension] = NativeMemory.getLong(at);
    counts[dimension] = NativeMemory.getLong(at + 8);
    stepBytes[dimension] = NativeMemory.getLong(at + 16);
    positions[dimension] = 0;
    long element = counts[dimension] * stepBytes[dimension];
    boolean single =
        lowerBounds[dimension] == 0 && (counts[dimension] == 1 || stepBytes[dimension] == 1);
    return dimension == 0
        || !single
        || (entry.sizeBytes != dimension + 1 && entry.sizeBytes != counts[dimension - 1] * element);
  }

  private long beginOfArray(MapList.Entry entry, MappingTable table) {
    readStatedStrides(entry.name);
    long base = entry.objectBase();
    Mapping mapping = table.matching(base);
    long offset =
        mapping == null ? -1 : firstOffset(rank - 1, elementBytes, 0, mapping.hostEnd - base);
    return base
        + (offset >= 0
            ? offset
            : Math.max(0, firstOffset(rank - 1, elementBytes, 0, Long.MAX_VALUE)));
  }

  /**
   * A member's base is its structure's. The entry for the structure spans the members that the
   * directive names, taking a section for its first element, so an outermost section can be found.
   */
  private long beginOfMember(MapList.Entry entry, MapList entries) {
    int parent = MapType.parent(entry.type);
    MapList.Entry whole = entries.get(parent);
    boolean lowest = true;
    boolean highest = true;
    for (int position = parent + 1; position < entries.ownCount(); position++) {
      MapList.Entry sibling = entries.get(position);
      if (MapType.parent(sibling.type) == parent && !sibling.equals(entry)) {
        lowest &= !sibling.has(MapType.NON_CONTIGUOUS) && sibling.begin != whole.begin;
        highest &= !sibling.has(MapType.NON_CONTIGUOUS) && sibling.end() < whole.end();
      }
    }
    if (!lowest && !highest) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED,
          "the compiler does not say where the strided member "
              + SourceText.variable(entry.name).orElse("of a structure")
              + " starts; update it in a directive of its own");
    }
    return lowest ? whole.begin : whole.end() - elementBytes;
  }

  /**
   * Returns the offset that the lower bounds of this dimension and those outside it add up to, or
   * -1 if no choice of their strides ends within the limit.
   *
   * @param unitBytes the size of this dimension's element
   * @param innerEnd where the section ends within one such element, or 0 for all of it
   */
  private long firstOffset(int dimension, long unitBytes, long innerEnd, long limitBytes) {
    long offset = lowerBounds[dimension] * unitBytes;
    long end =
        offset
            + (counts[dimension] - 1) * stepBytes[dimension]
            + (innerEnd == 0 ? unitBytes : innerEnd);
    if (dimension == 0) {
      return end <= limitBytes ? offset : -1;
    }
    long outerStep = stepBytes[dimension - 1];
    long stated = statedStrides[dimension - 1];
    long lastStride = stated > 0 ? stated : outerStep / end;
    for (long stride = Math.max(stated, 1); stride <= lastStride; stride++) {
      if (outerStep % (stride * unitBytes) == 0) {
        long outerOffset = firstOffset(dimension - 1, outerStep / stride, end, limitBytes);
        if (outerOffset >= 0) {
          return outerOffset + offset;
        }
      }
    }
    return -1;
  }

  /** Reads the last {@code rank} pairs of brackets in text such as {@code grid[1:2:2][0:n]}. */
  private void readStatedStrides(long name) {
    if (name == statedName) {
      return;
    }
    statedName = name;
    Arrays.fill(statedStrides, 0);
    String text = SourceText.variable(name).orElse("");
    int depth = 0;
    int close = 0;
    int dimension = rank;
    for (int at = text.length() - 1; at >= 0 && dimension > 0; at--) {
      if (text.charAt(at) == ']' && depth++ == 0) {
        close = at;
      } else if (text.charAt(at) == '[' && --depth == 0) {
        String[] parts = text.substring(at + 1, close).split(":", -1);
        String stride = parts.length < 3 ? "1" : parts[parts.length - 1].strip();
        statedStrides[--dimension] = stride.matches("\\d{1,9}") ? Long.parseLong(stride) : 0;
      }
    }
  }
}
