package dev.gantry.image;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Gives kernels the dynamic group memory of gantry/kernel.h. There they call a function that the
 * module imports. SPIR-V has such memory only as a kernel's parameter, so each function that leads
 * to that call gets one more.
 */
final class SpirvSharedMemory {
  static final String IMPORT = "__gantry_dynamic_shared";

  private static final int NAME = 5;
  private static final int COPY_OBJECT = 83;

  private final Spirv module;
  private final int imported;
  private final int pointerType;
  private final SpirvEditor editor;

  /** By the number of each function that needs the memory, that of its new type. */
  private final Map<Integer, Integer> signatures = new HashMap<>();

  private SpirvSharedMemory(Spirv module, int imported) {
    this.module = module;
    this.imported = imported;
    pointerType = module.definition(imported).operand(0);
    editor = new SpirvEditor(module);
  }

  static Spirv addTo(Spirv module, int imported) {
    SpirvSharedMemory edit = new SpirvSharedMemory(module, imported);
    edit.findCallers();
    edit.editor.rewrite(edit::withParameters);
    return edit.editor.result();
  }

  private void findCallers() {
    Map<Integer, List<SpirvInstruction>> callers = new HashMap<>();
    SpirvInstruction function = null;
    for (SpirvInstruction each : module.instructions) {
      if (each.opcode == SpirvInstruction.FUNCTION) {
        function = each;
      } else if (each.opcode == SpirvInstruction.FUNCTION_CALL && function != null) {
        callers.computeIfAbsent(each.operand(2), _ -> new ArrayList<>()).add(function);
      }
    }
    Deque<SpirvInstruction> left = new ArrayDeque<>(callers.getOrDefault(imported, List.of()));
    for (SpirvInstruction caller = left.poll(); caller != null; caller = left.poll()) {
      if (!signatures.containsKey(caller.operand(1))) {
        IntStream types = module.definition(caller.operand(3)).words().skip(2);
        int[] longer = IntStream.concat(types, IntStream.of(pointerType)).toArray();
        signatures.put(caller.operand(1), editor.type(SpirvInstruction.TYPE_FUNCTION, longer));
        left.addAll(callers.getOrDefault(caller.operand(1), List.of()));
      }
    }
  }

  private List<SpirvInstruction> withParameters(List<SpirvInstruction> instructions) {
    List<SpirvInstruction> result = new ArrayList<>();
    int function = 0;
    int parameter = 0;
    for (SpirvInstruction each : instructions) {
      if (each.opcode == SpirvInstruction.FUNCTION) {
        function = each.operand(1);
        parameter = 0;
      } else if (each.opcode == SpirvInstruction.LABEL
          && parameter == 0
          && signatures.containsKey(function)) {
        parameter = editor.newId();
        result.add(
            new SpirvInstruction(SpirvInstruction.FUNCTION_PARAMETER, pointerType, parameter));
      }
      boolean namesImport =
          (each.opcode == NAME || each.opcode == SpirvInstruction.DECORATE)
              && each.operand(0) == imported;
      if (function != imported && !namesImport) {
        result.add(rewritten(each, parameter));
      }
    }
    return result;
  }

  private SpirvInstruction rewritten(SpirvInstruction old, int parameter) {
    if (old.opcode == SpirvInstruction.FUNCTION) {
      int signature = signatures.getOrDefault(old.operand(1), old.operand(3));
      return new SpirvInstruction(
          old.opcode, old.operand(0), old.operand(1), old.operand(2), signature);
    }
    if (old.opcode != SpirvInstruction.FUNCTION_CALL) {
      return old;
    }
    if (old.operand(2) == imported) {
      return new SpirvInstruction(COPY_OBJECT, old.operand(0), old.operand(1), parameter);
    }
    return signatures.containsKey(old.operand(2))
        ? new SpirvInstruction(
            old.opcode, IntStream.concat(old.words().skip(1), IntStream.of(parameter)).toArray())
        : old;
  }
}
