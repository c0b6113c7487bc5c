package dev.gantry.image;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Gives each constructor and destructor of a module a kernel that calls it. LLVM leaves them in two
 * arrays, which vendors' libraries do not look at.
 */
final class SpirvConstructors {
  private record Entry(String kernelName, int priority, SpirvInstruction function) {}

  private final Spirv module;
  private final List<Entry> constructors;
  private final List<Entry> destructors;

  SpirvConstructors(Spirv module) {
    this.module = module;
    constructors = entriesOf("ctors");
    destructors = entriesOf("dtors").reversed();
  }

  List<String> constructors() {
    return constructors.stream().map(Entry::kernelName).toList();
  }

  List<String> destructors() {
    return destructors.stream().map(Entry::kernelName).toList();
  }

  /** Returns the module with those kernels added. */
  Spirv withKernels() {
    SpirvEditor editor = new SpirvEditor(module);
    for (Entry entry : Stream.concat(constructors.stream(), destructors.stream()).toList()) {
      SpirvInstruction function = entry.function();
      editor.addKernel(
          entry.kernelName(),
          function.operand(3),
          List.of(
              new SpirvInstruction(SpirvInstruction.LABEL, editor.newId()),
              new SpirvInstruction(
                  SpirvInstruction.FUNCTION_CALL,
                  function.operand(0),
                  editor.newId(),
                  function.operand(1)),
              new SpirvInstruction(SpirvInstruction.RETURN)));
    }
    return editor.result();
  }

  /** Reads an array of priorities and functions, and sorts it. */
  private List<Entry> entriesOf(String kind) {
    List<Entry> entries = new ArrayList<>();
    Optional<SpirvInstruction> array =
        module.variable("llvm.global_" + kind).map(found -> module.definition(found.operand(3)));
    for (int index = 2; array.isPresent() && index < array.get().operandCount(); index++) {
      SpirvInstruction element = module.definition(array.get().operand(index));
      SpirvInstruction priority = module.definition(element.operand(2));
      entries.add(
          new Entry(
              "__gantry_" + kind + "_" + entries.size(),
              priority.opcode == SpirvInstruction.CONSTANT_NULL ? 0 : priority.operand(2),
              functionAt(module.definition(element.operand(3)))));
    }
    entries.sort(Comparator.comparingInt(Entry::priority));
    return entries;
  }

  private SpirvInstruction functionAt(SpirvInstruction address) {
    SpirvInstruction pointer =
        address.opcode == SpirvInstruction.SPEC_CONSTANT_OP
            ? module.definition(address.operand(3))
            : address;
    if (pointer.opcode == SpirvInstruction.CONSTANT_FUNCTION_POINTER) {
      SpirvInstruction function = module.definition(pointer.operand(2));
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
