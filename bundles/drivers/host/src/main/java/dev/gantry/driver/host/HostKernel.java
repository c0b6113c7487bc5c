package dev.gantry.driver.host;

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
  private static final int SIGNATURE_OFFSET = 6 * Long.BYTES;
  private static final int UNSIGNED = 0x10;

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
}
