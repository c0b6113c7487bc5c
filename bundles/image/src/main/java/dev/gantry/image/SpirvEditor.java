package dev.gantry.image;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes a copy of a SPIR-V module that has further kernels or parameters. */
final class SpirvEditor {
  private static final int VERSION_WORD = 1;
  private static final int BOUND_WORD = 3;
  private static final int KERNEL_MODEL = 6;
  private static final int INPUT_STORAGE = 1;
  private static final int FUNCTION_STORAGE = 7;

  /** From this version on, a kernel lists all the globals that it may use, not just the inputs. */
  private static final int VERSION_1_4 = 0x10400;

  private final int[] header;
  private final List<SpirvInstruction> instructions;

  SpirvEditor(Spirv module) {
    header = module.header.clone();
    instructions = new ArrayList<>(module.instructions);
  }

  int newId() {
    return header[BOUND_WORD]++;
  }

  void requireCapability(int capability) {
    if (instructions.stream()
        .noneMatch(
            each -> each.opcode == SpirvInstruction.CAPABILITY && each.operand(0) == capability)) {
      instructions.addFirst(new SpirvInstruction(SpirvInstruction.CAPABILITY, capability));
    }
  }

  /** Returns the number of a type. SPIR-V forbids a second one that is alike. */
  int type(int opcode, int... description) {
    for (SpirvInstruction each : instructions) {
      if (each.opcode == opcode && each.hasOperandsFrom(1, description)) {
        return each.operand(0);
      }
    }
    int id = newId();
    declare(
        new SpirvInstruction(
            opcode, IntStream.concat(IntStream.of(id), IntStream.of(description)).toArray()));
    return id;
  }

  /** Adds a type or a constant behind the module's own. */
  void declare(SpirvInstruction declaration) {
    instructions.add(indexOf(SpirvInstruction.FUNCTION), declaration);
  }

  /** Adds a kernel. Its body is what stands between the function's first and last instruction. */
  void addKernel(String name, int signature, List<SpirvInstruction> body) {
    int kernel = newId();
    int result = type(SpirvInstruction.TYPE_VOID);
    int memoryModel = indexOf(SpirvInstruction.MEMORY_MODEL);
    if (memoryModel == instructions.size()) {
      throw SpirvInstruction.corrupt("has no memory model");
    }
    instructions.add(memoryModel + 1, entryPoint(kernel, name));
    instructions.add(new SpirvInstruction(SpirvInstruction.FUNCTION, result, kernel, 0, signature));
    instructions.addAll(body);
    instructions.add(new SpirvInstruction(SpirvInstruction.FUNCTION_END));
  }

  void rewrite(UnaryOperator<List<SpirvInstruction>> change) {
    List<SpirvInstruction> changed = change.apply(List.copyOf(instructions));
    instructions.clear();
    instructions.addAll(changed);
  }

  Spirv result() {
    return new Spirv(
        IntStream.concat(
                IntStream.of(header), instructions.stream().flatMapToInt(SpirvInstruction::words))
            .toArray());
  }

  /** Returns the end if there is no such instruction. */
  private int indexOf(int opcode) {
    return (int) instructions.stream().takeWhile(each -> each.opcode != opcode).count();
  }

  private SpirvInstruction entryPoint(int kernel, String name) {
    boolean listsAll = header[VERSION_WORD] >= VERSION_1_4;
    IntStream variables =
        instructions.stream()
            .filter(each -> each.opcode == SpirvInstruction.VARIABLE)
            .filter(
                each ->
                    listsAll
                        ? each.operand(2) != FUNCTION_STORAGE
                        : each.operand(2) == INPUT_STORAGE)
            .mapToInt(each -> each.operand(1));
    return new SpirvInstruction(
        SpirvInstruction.ENTRY_POINT,
        Stream.of(IntStream.of(KERNEL_MODEL, kernel), SpirvInstruction.spell(name), variables)
            .flatMapToInt(part -> part)
            .toArray());
  }
}
