package dev.gantry.openmp.mapping;

import dev.gantry.spi.ffi.NativeMemory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The table of a derived type with all the data that it points to, laid out as one block. The
 * offsets are those of flang's __fortran_type_info.mod. Procedures keep their host addresses.
 */
final class TypeTables {
  private static final int TYPE_BYTES = 440;
  private static final int TYPE_SIZE = 88;
  private static final int TYPE_COMPONENTS = 232;

  /** Its name, kind parameters, length parameters, procedure pointers and special bindings. */
  private static final int[] TYPE_PLAIN_DATA = {64, 136, 184, 296, 360};

  private static final int COMPONENT_BYTES = 256;
  private static final int GENRE = 24;
  private static final int CATEGORY = 25;
  private static final int KIND = 26;
  private static final int TEXT_LENGTH = 48;
  private static final int DERIVED = 56;
  private static final int BOUNDS = 160;
  private static final int INITIAL_VALUE = 248;

  /** Its name, length values and bounds. */
  private static final int[] COMPONENT_PLAIN_DATA = {0, 96, BOUNDS};

  private static final int DATA_GENRE = 1;
  private static final int COMPLEX_CATEGORY = 3;
  private static final int TEXT_CATEGORY = 4;
  private static final int BOUND_BYTES = 16;
  private static final int ALIGNMENT = 16;

  private record Piece(long hostAddress, long sizeBytes, long offset) {}

  private final List<Piece> pieces = new ArrayList<>();
  private final Map<Long, Long> offsetOfType = new HashMap<>();

  /** Maps the offset of each pointer in the block to the offset that it points to. */
  private final Map<Long, Long> pointers = new HashMap<>();

  private long sizeBytes;

  /** The type comes first in the block. */
  TypeTables(long hostType) {
    addType(hostType);
  }

  long sizeBytes() {
    return sizeBytes;
  }

  /** Writes the block as it has to be at a device address. */
  void write(long content, long deviceAddress) {
    for (Piece piece : pieces) {
      NativeMemory.copy(content + piece.offset, piece.hostAddress, piece.sizeBytes);
    }
    pointers.forEach((at, to) -> NativeMemory.putLong(content + at, deviceAddress + to));
  }

  private long addType(long type) {
    Long known = offsetOfType.get(type);
    if (known != null) {
      return known;
    }
    long offset = add(type, TYPE_BYTES);
    offsetOfType.put(type, offset);
    for (int field : TYPE_PLAIN_DATA) {
      addData(type + field, offset + field);
    }
    long components = NativeMemory.getLong(type + TYPE_COMPONENTS);
    long componentsOffset = addData(type + TYPE_COMPONENTS, offset + TYPE_COMPONENTS);
    for (long at = 0; at < Descriptor.dataBytes(type + TYPE_COMPONENTS); at += COMPONENT_BYTES) {
      addComponent(components + at, componentsOffset + at);
    }
    return offset;
  }

  private void addComponent(long component, long offset) {
    for (int field : COMPONENT_PLAIN_DATA) {
      addData(component + field, offset + field);
    }
    long type = NativeMemory.getLong(component + DERIVED);
    if (type != 0) {
      pointers.put(offset + DERIVED, addType(type));
    }
    long initialValue = NativeMemory.getLong(component + INITIAL_VALUE);
    if (initialValue != 0 && Descriptor.byteAt(component + GENRE) == DATA_GENRE) {
      long elementBytes =
          type != 0 ? NativeMemory.getLong(type + TYPE_SIZE) : intrinsicBytes(component);
      pointers.put(offset + INITIAL_VALUE, add(initialValue, elementBytes * count(component)));
    }
  }

  /** Adds what the descriptor points to, whose own copy is at an offset. */
  private long addData(long descriptor, long offset) {
    long dataBytes = Descriptor.dataBytes(descriptor);
    long data = add(NativeMemory.getLong(descriptor), dataBytes);
    if (dataBytes > 0) {
      pointers.put(offset, data);
    }
    return data;
  }

  private long add(long hostAddress, long pieceBytes) {
    long offset = sizeBytes;
    pieces.add(new Piece(hostAddress, pieceBytes, offset));
    sizeBytes += (pieceBytes + ALIGNMENT - 1) & -ALIGNMENT;
    return offset;
  }

  private static long intrinsicBytes(long component) {
    int kind = Descriptor.byteAt(component + KIND);
    long bytes = kind == 3 ? 2 : kind == 10 ? 16 : kind;
    return switch (Descriptor.byteAt(component + CATEGORY)) {
      case COMPLEX_CATEGORY -> 2 * bytes;
      case TEXT_CATEGORY -> bytes * NativeMemory.getLong(component + TEXT_LENGTH);
      default -> bytes;
    };
  }

  /** Each axis has a lower and an upper bound, whose values are their second words. */
  private static long count(long component) {
    long bounds = NativeMemory.getLong(component + BOUNDS);
    long count = 1;
    for (long at = 0; at < Descriptor.dataBytes(component + BOUNDS); at += 2 * BOUND_BYTES) {
      long lower = NativeMemory.getLong(bounds + at + Long.BYTES);
      long upper = NativeMemory.getLong(bounds + at + BOUND_BYTES + Long.BYTES);
      count *= Math.max(upper - lower + 1, 0);
    }
    return count;
  }
}
