package dev.gantry.openmp.mapping;

import dev.gantry.spi.ffi.NativeMemory;

/** Reads flang's descriptor of an array or scalar, as ISO_Fortran_binding.h lays it out. */
final class Descriptor {
  static final int HEAD_BYTES = 24;

  private static final int ELEMENT_BYTES = 8;
  private static final int VERSION = 16;
  private static final int RANK = 20;
  private static final int TYPE = 21;
  private static final int EXTRA = 23;
  private static final int AXIS_BYTES = 24;
  private static final int EXTENT = 8;

  private static final int KNOWN_VERSION = 20240719;
  private static final int DERIVED_TYPE = 42;
  private static final int HAS_ADDENDUM = 1;

  private Descriptor() {}

  /** Any {@link #HEAD_BYTES} that can be read will do. */
  static boolean namesDerivedType(long descriptor) {
    return NativeMemory.getInt(descriptor + VERSION) == KNOWN_VERSION
        && byteAt(descriptor + TYPE) == DERIVED_TYPE
        && (byteAt(descriptor + EXTRA) & HAS_ADDENDUM) != 0;
  }

  static long addendum(long descriptor) {
    return descriptor + HEAD_BYTES + (long) byteAt(descriptor + RANK) * AXIS_BYTES;
  }

  /** Returns the size of the contiguous data. */
  static long dataBytes(long descriptor) {
    long bytes = NativeMemory.getLong(descriptor + ELEMENT_BYTES);
    for (long axis = descriptor + HEAD_BYTES; axis < addendum(descriptor); axis += AXIS_BYTES) {
      bytes *= NativeMemory.getLong(axis + EXTENT);
    }
    return NativeMemory.getLong(descriptor) == 0 ? 0 : bytes;
  }

  /** It reads the aligned word around the byte. */
  static int byteAt(long address) {
    int shift = (int) (address % Integer.BYTES) * Byte.SIZE;
    return NativeMemory.getInt(address & -Integer.BYTES) >> shift & 0xFF;
  }
}
