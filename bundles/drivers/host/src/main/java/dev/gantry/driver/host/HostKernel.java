package dev.gantry.driver.host;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.ParameterType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.Optional;

/**
 * A function of a host image.
 *
 * @param record the helper's {@code struct kernel}, which lives as long as this does
 */
record HostKernel(String name, Optional<List<ParameterType>> parameters, MemorySegment record)
    implements Kernel {
  private static final int SIGNATURE_OFFSET = 7 * Long.BYTES;
  private static final int UNSIGNED = 0x10;
  private static final int MISSED_BARRIER = 1;
  private static final int NO_MEMORY = 2;

  /** The words are the first fields of the record. */
  static HostKernel of(String name, Optional<List<ParameterType>> parameters, long... words) {
    List<ParameterType> types = parameters.orElse(List.of());
    MemorySegment record =
        Arena.ofAuto().allocate(SIGNATURE_OFFSET + types.size() + 1L, Long.BYTES);
    MemorySegment.copy(words, 0, record, ValueLayout.JAVA_LONG, 0, words.length);
    for (int index = 0; index < types.size(); index++) {
      ParameterType type = types.get(index);
      int code =
          switch (type) {
            case FLOAT, DOUBLE -> -type.sizeBytes();
            case UINT8, UINT16 -> type.sizeBytes() | UNSIGNED;
            default -> type.sizeBytes();
          };
      record.set(ValueLayout.JAVA_BYTE, SIGNATURE_OFFSET + (long) index, (byte) code);
    }
    return new HostKernel(name, parameters, record);
  }

  /** Throws unless the helper's {@code enum status} says that a launch is done. */
  void check(int status) {
    if (status != 0) {
      throw switch (status) {
        case MISSED_BARRIER ->
            failure(
                ErrorCode.BACKEND_FAILURE,
                "missed a barrier: some threads of a group returned, or came to another barrier,"
                    + " while the others waited");
        case NO_MEMORY ->
            failure(ErrorCode.OUT_OF_RESOURCES, "has no memory for its threads' variables");
        default -> failure(ErrorCode.INVALID_ARGUMENT, "has too few arguments");
      };
    }
  }

  private OffloadException failure(ErrorCode code, String text) {
    return new OffloadException(code, "the kernel " + name + " " + text);
  }
}
