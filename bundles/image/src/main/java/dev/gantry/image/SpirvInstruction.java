package dev.gantry.image;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.IntStream;

/** One instruction of SPIR-V. Reading beyond its end is an invalid binary. */
final class SpirvInstruction {
  static final int MEMORY_MODEL = 14;
  static final int ENTRY_POINT = 15;
  static final int CAPABILITY = 17;
  static final int TYPE_VOID = 19;
  static final int TYPE_BOOL = 20;
  static final int TYPE_INT = 21;
  static final int TYPE_FLOAT = 22;
  static final int TYPE_POINTER = 32;
  static final int TYPE_FUNCTION = 33;
  static final int CONSTANT = 43;
  static final int CONSTANT_COMPOSITE = 44;
  static final int CONSTANT_NULL = 46;
  static final int SPEC_CONSTANT_COMPOSITE = 51;
  static final int SPEC_CONSTANT_OP = 52;
  static final int FUNCTION = 54;
  static final int FUNCTION_PARAMETER = 55;
  static final int FUNCTION_END = 56;
  static final int FUNCTION_CALL = 57;
  static final int VARIABLE = 59;
  static final int STORE = 62;
  static final int POINTER_STEP = 67;
  static final int DECORATE = 71;
  static final int POINTER_TO_NUMBER = 117;
  static final int SUBTRACT = 130;
  static final int LABEL = 248;
  static final int RETURN = 253;
  static final int CONSTANT_FUNCTION_POINTER = 5600;

  final int opcode;
  private final int[] operands;

  SpirvInstruction(int opcode, int... operands) {
    this.opcode = opcode;
    this.operands = operands;
  }

  static OffloadException corrupt(String reason) {
    return new OffloadException(
        ErrorCode.INVALID_BINARY, "the device image is corrupt: its SPIR-V " + reason);
  }

  /** Returns a text as the operands that spell it. */
  static IntStream spell(String text) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    byte[] padded = Arrays.copyOf(bytes, (bytes.length / Integer.BYTES + 1) * Integer.BYTES);
    return IntStream.of(MemorySegment.ofArray(padded).toArray(ValueLayout.JAVA_INT_UNALIGNED));
  }

  int operandCount() {
    return operands.length;
  }

  int operand(int index) {
    if (index >= operands.length) {
      throw corrupt("has too few operands for opcode " + opcode);
    }
    return operands[index];
  }

  boolean hasOperandsFrom(int index, int[] wanted) {
    return operands.length == index + wanted.length
        && Arrays.equals(operands, index, operands.length, wanted, 0, wanted.length);
  }

  /** Reads the text that starts at an operand. */
  String text(int index) {
    try {
      return MemorySegment.ofArray(operands).getString((long) index * Integer.BYTES);
    } catch (IndexOutOfBoundsException endless) {
      throw corrupt("has a name without an end");
    }
  }

  IntStream words() {
    return IntStream.concat(
        IntStream.of((operands.length + 1) << Short.SIZE | opcode), IntStream.of(operands));
  }
}
