package dev.gantry.driver.levelzero;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Gives each constructor and destructor of a module a kernel that calls it. LLVM leaves them in two
 * arrays, which Level Zero does not look at.
 */
final class SpirvConstructors {
  private static final int VERSION_WORD = 1;
  private static final int BOUND_WORD = 3;
  private static final int KERNEL_MODEL = 6;
  private static final int INPUT_STORAGE = 1;
  private static final int FUNCTION_STORAGE = 7;

  /** From this version on, a kernel lists all the globals that it may use, not just the inputs. */
  private static final int VERSION_1_4 = 0x10400;

  private record Entry(String kernelName, int priority, Instruction function) {}

  private final SpirvModule module;
  private final List<Entry> constructors;
  private final List<Entry> destructors;

  SpirvConstructors(SpirvModule module) {
    this.module = module;
    constructors = entriesOf("ctors");
    destructors = entriesOf("dtors").reversed();
  }

  ModuleImage.Phases phases() {
    return new ModuleImage.Phases(
        constructors.stream().map(Entry::kernelName).toList(),
        destructors.stream().map(Entry::kernelName).toList());
  }

  /** Returns the module with those kernels added. */
  MemorySegment withKernels() {
    int[] header = module.header.clone();
    List<Instruction> entryPoints = new ArrayList<>();
    List<Instruction> bodies = new ArrayList<>();
    for (Entry entry : Stream.concat(constructors.stream(), destructors.stream()).toList()) {
      int kernel = header[BOUND_WORD]++;
      int label = header[BOUND_WORD]++;
      int call = header[BOUND_WORD]++;
      int result = entry.function().operand(0);
      entryPoints.add(entryPoint(kernel, entry.kernelName()));
      bodies.addAll(
          List.of(
              new Instruction(Instruction.FUNCTION, result, kernel, 0, entry.function().operand(3)),
              new Instruction(Instruction.LABEL, label),
              new Instruction(Instruction.FUNCTION_CALL, result, call, entry.function().operand(1)),
              new Instruction(Instruction.RETURN),
              new Instruction(Instruction.FUNCTION_END)));
    }
    List<Instruction> all = new ArrayList<>();
    for (Instruction instruction : module.instructions) {
      all.add(instruction);
      if (instruction.opcode == Instruction.MEMORY_MODEL) {
        all.addAll(entryPoints);
      }
    }
    all.addAll(bodies);
    return MemorySegment.ofArray(
        IntStream.concat(IntStream.of(header), all.stream().flatMapToInt(Instruction::words))
            .toArray());
  }

  private Instruction entryPoint(int kernel, String name) {
    boolean listsAll = module.header[VERSION_WORD] >= VERSION_1_4;
    IntStream variables =
        module.instructions.stream()
            .filter(each -> each.opcode == Instruction.VARIABLE)
            .filter(
                each ->
                    listsAll
                        ? each.operand(2) != FUNCTION_STORAGE
                        : each.operand(2) == INPUT_STORAGE)
            .mapToInt(each -> each.operand(1));
    return new Instruction(
        Instruction.ENTRY_POINT,
        Stream.of(IntStream.of(KERNEL_MODEL, kernel), Instruction.spell(name), variables)
            .flatMapToInt(part -> part)
            .toArray());
  }

  /** Reads an array of priorities and functions, and sorts it. */
  private List<Entry> entriesOf(String kind) {
    List<Entry> entries = new ArrayList<>();
    Optional<Instruction> array =
        module.variable("llvm.global_" + kind).map(found -> module.definition(found.operand(3)));
    for (int index = 2; array.isPresent() && index < array.get().operandCount(); index++) {
      Instruction element = module.definition(array.get().operand(index));
      Instruction priority = module.definition(element.operand(2));
      entries.add(
          new Entry(
              "__gantry_" + kind + "_" + entries.size(),
              priority.opcode == Instruction.CONSTANT_NULL ? 0 : priority.operand(2),
              functionAt(module.definition(element.operand(3)))));
    }
    entries.sort(Comparator.comparingInt(Entry::priority));
    return entries;
  }

  private Instruction functionAt(Instruction address) {
    Instruction pointer =
        address.opcode == Instruction.SPEC_CONSTANT_OP
            ? module.definition(address.operand(3))
            : address;
    if (pointer.opcode == Instruction.CONSTANT_FUNCTION_POINTER) {
      Instruction function = module.definition(pointer.operand(2));
      if (module.definition(function.operand(3)).operandCount() == 2) {
        return function;
      }
    }
    throw new OffloadException(
        ErrorCode.UNSUPPORTED,
        "a constructor or destructor of the image has parameters, or was not compiled with"
            + " gantry cc --kernel");
  }
}
