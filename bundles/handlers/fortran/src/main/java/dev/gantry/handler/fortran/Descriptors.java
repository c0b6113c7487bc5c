package dev.gantry.handler.fortran;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.rpc.Call;
import java.lang.foreign.MemorySegment;

/**
 * Makes flang's descriptors of contiguous arrays. ISO_Fortran_binding.h has the layout and the
 * types.
 */
final class Descriptors {
  static final int CHARACTER = 40;

  private static final int CHARACTER_2 = 43;
  private static final int CHARACTER_4 = 44;
  private static final int VERSION = 20240719;

  private Descriptors() {}

  /** Returns its address, after checking that the numbers which a kernel gave describe the data. */
  static long of(Call call, long type, long elementBytes, long count, MemorySegment data) {
    boolean isText = type == CHARACTER || type == CHARACTER_2 || type == CHARACTER_4;
    if (count < 0
        || count > Integer.MAX_VALUE
        || elementBytes < 0
        || elementBytes > Integer.MAX_VALUE
        || count * elementBytes != data.byteSize()
        || (!isText && (elementBytes == 0 || elementBytes != sizeOf(type)))) {
      throw new OffloadException(
          ErrorCode.INVALID_SIZE,
          data.byteSize()
              + " bytes are not "
              + count
              + " items of the type "
              + type
              + " with "
              + elementBytes
              + " bytes each");
    }
    long versionRankAndType = VERSION | 1L << 32 | type << 40;
    long[] words = {data.address(), elementBytes, versionRankAndType, 1, count, elementBytes};
    return call.allocate((long) words.length * Long.BYTES)
        .copyFrom(MemorySegment.ofArray(words))
        .address();
  }

  /** Returns 0 for what is no intrinsic type. */
  private static int sizeOf(long type) {
    return switch (Math.clamp(type, 0, Byte.MAX_VALUE)) {
      case 7, 12, 39, 45 -> 1; // INTEGER, two ways to say LOGICAL, and UNSIGNED.
      case 8, 13, 25, 26, 46 -> 2; // From here on also REAL.
      case 9, 14, 27, 32, 33, 47 -> 4; // And COMPLEX.
      case 10, 15, 28, 34, 48 -> 8;
      case 11, 29, 31, 35, 49 -> 16;
      case 36, 38 -> 32;
      default -> 0;
    };
  }
}
