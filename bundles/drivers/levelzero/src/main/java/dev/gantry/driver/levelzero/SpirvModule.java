package dev.gantry.driver.levelzero;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.internal.KernelSymbol;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** What a SPIR-V module says of its kernels and globals. Level Zero does not tell. */
final class SpirvModule {
  static final int HEADER_WORDS = 5;
  private static final int MAGIC = 0x07230203;
  private static final int LINKAGE_DECORATION = 41;

  // Storage classes.
  private static final int CONSTANT_MEMORY = 0;
  private static final int GROUP_MEMORY = 4;
  private static final int GLOBAL_MEMORY = 5;

  enum Kind {
    NUMBER,
    POINTER,
    GROUP_POINTER
  }

  /** A kernel's parameter, and its place among a launch's arguments. */
  record Parameter(int offset, int sizeBytes, Kind kind) {
    int end() {
      return offset + sizeBytes;
    }
  }

  final int[] header;
  final List<Instruction> instructions = new ArrayList<>();
  private final Map<Integer, Instruction> definitions = new HashMap<>();
  private final NavigableMap<String, Integer> kernels = new TreeMap<>();
  private final Map<String, Integer> linked = new HashMap<>();

  SpirvModule(MemorySegment bytes) {
    if (bytes.byteSize() % Integer.BYTES != 0 || bytes.byteSize() < HEADER_WORDS * Integer.BYTES) {
      throw Instruction.corrupt("is cut short");
    }
    int[] words = bytes.toArray(ValueLayout.JAVA_INT_UNALIGNED);
    if (words[0] != MAGIC) {
      throw Instruction.corrupt("does not start with the magic number");
    }
    header = Arrays.copyOf(words, HEADER_WORDS);
    int at = HEADER_WORDS;
    while (at < words.length) {
      int end = at + (words[at] >>> Short.SIZE);
      if (end <= at || end > words.length) {
        throw Instruction.corrupt("is cut short, or has an impossible instruction at word " + at);
      }
      add(new Instruction(words[at] & 0xFFFF, Arrays.copyOfRange(words, at + 1, end)));
      at = end;
    }
    requireWhole();
  }

  NavigableSet<String> kernels() {
    return kernels.navigableKeySet();
  }

  boolean hasGlobal(String name) {
    return variable(name)
        .filter(found -> found.operand(2) == GLOBAL_MEMORY || found.operand(2) == CONSTANT_MEMORY)
        .isPresent();
  }

  /** Finds a variable by the name under which it is linked. */
  Optional<Instruction> variable(String name) {
    return Optional.ofNullable(linked.get(name))
        .map(definitions::get)
        .filter(found -> found.opcode == Instruction.VARIABLE);
  }

  /** Returns the type, constant, variable or function that has a number. */
  Instruction definition(int id) {
    Instruction found = definitions.get(id);
    if (found == null) {
      throw Instruction.corrupt("is cut short, or uses %" + id + " without defining it");
    }
    return found;
  }

  List<Parameter> parametersOf(KernelSymbol kernel) {
    int function = Objects.requireNonNull(kernels.get(kernel.symbol()));
    Instruction signature = definition(definition(function).operand(3));
    List<Parameter> parameters = new ArrayList<>();
    int end = 0;
    for (int index = 2; index < signature.operandCount(); index++) {
      Instruction type = definitions.get(signature.operand(index));
      int sizeBytes = type == null ? 0 : sizeOf(type);
      if (type == null || sizeBytes <= 0) {
        throw new OffloadException(
            ErrorCode.UNSUPPORTED,
            "parameter "
                + (parameters.size() + 1)
                + " of the kernel "
                + kernel.name()
                + " is not a number or a pointer to global memory; pass a structure through a"
                + " buffer, and compile with gantry cc --kernel");
      }
      parameters.add(
          new Parameter(Math.ceilDiv(end, sizeBytes) * sizeBytes, sizeBytes, kindOf(type)));
      end = parameters.getLast().end();
    }
    return parameters;
  }

  private static Kind kindOf(Instruction type) {
    if (type.opcode != Instruction.TYPE_POINTER) {
      return Kind.NUMBER;
    }
    return type.operand(1) == GROUP_MEMORY ? Kind.GROUP_POINTER : Kind.POINTER;
  }

  /** Returns 0 for a type that a launch cannot pass. */
  private static int sizeOf(Instruction type) {
    return switch (type.opcode) {
      case Instruction.TYPE_BOOL -> 1;
      case Instruction.TYPE_INT, Instruction.TYPE_FLOAT -> type.operand(1) / Byte.SIZE;
      case Instruction.TYPE_POINTER ->
          Set.of(CONSTANT_MEMORY, GROUP_MEMORY, GLOBAL_MEMORY).contains(type.operand(1))
              ? Long.BYTES
              : 0;
      default -> 0;
    };
  }

  private void add(Instruction instruction) {
    instructions.add(instruction);
    switch (instruction.opcode) {
      case Instruction.ENTRY_POINT -> kernels.put(instruction.text(2), instruction.operand(1));
      case Instruction.DECORATE -> {
        if (instruction.operand(1) == LINKAGE_DECORATION) {
          linked.put(instruction.text(2), instruction.operand(0));
        }
      }
      case Instruction.TYPE_BOOL,
          Instruction.TYPE_INT,
          Instruction.TYPE_FLOAT,
          Instruction.TYPE_POINTER,
          Instruction.TYPE_FUNCTION ->
          definitions.put(instruction.operand(0), instruction);
      case Instruction.CONSTANT,
          Instruction.CONSTANT_COMPOSITE,
          Instruction.CONSTANT_NULL,
          Instruction.SPEC_CONSTANT_COMPOSITE,
          Instruction.SPEC_CONSTANT_OP,
          Instruction.CONSTANT_FUNCTION_POINTER,
          Instruction.FUNCTION,
          Instruction.VARIABLE ->
          definitions.put(instruction.operand(1), instruction);
      default -> {}
    }
  }

  /** SPIR-V does not give its own size, and a vendor's compiler may crash on a part of it. */
  private void requireWhole() {
    boolean inFunction = false;
    for (Instruction instruction : instructions) {
      switch (instruction.opcode) {
        case Instruction.FUNCTION -> inFunction = true;
        case Instruction.FUNCTION_END -> inFunction = false;
        case Instruction.ENTRY_POINT -> definition(instruction.operand(1));
        case Instruction.FUNCTION_CALL, Instruction.CONSTANT_FUNCTION_POINTER ->
            definition(instruction.operand(2));
        default -> {}
      }
    }
    if (inFunction || definitions.isEmpty()) {
      throw Instruction.corrupt("is cut short");
    }
  }
}
