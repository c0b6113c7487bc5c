package dev.gantry.image;

import java.util.ArrayList;
import java.util.List;

/** Writes the kernel of {@link Spirv#withLocator}. */
final class SpirvLocator {
  private static final int INT64_CAPABILITY = 11;

  private final SpirvEditor editor;
  private final List<SpirvInstruction> body = new ArrayList<>();
  private final int word;
  private final int wordPointer;
  private final int one;

  /** Where the next word goes. */
  private int place;

  private SpirvLocator(Spirv module) {
    editor = new SpirvEditor(module);
    editor.requireCapability(INT64_CAPABILITY);
    word = editor.type(SpirvInstruction.TYPE_INT, Long.SIZE, 0);
    wordPointer = editor.type(SpirvInstruction.TYPE_POINTER, Spirv.GLOBAL_MEMORY, word);
    one = editor.newId();
    editor.declare(new SpirvInstruction(SpirvInstruction.CONSTANT, word, one, 1, 0));
    place = editor.newId();
    body.add(new SpirvInstruction(SpirvInstruction.FUNCTION_PARAMETER, wordPointer, place));
    body.add(new SpirvInstruction(SpirvInstruction.LABEL, editor.newId()));
  }

  static Spirv addTo(Spirv module) {
    SpirvLocator locator = new SpirvLocator(module);
    module.globals().forEach(name -> locator.locate(module.variable(name).orElseThrow()));
    return locator.finish();
  }

  /** The step to a next element gives the size, as the vendor's compiler lays the type out. */
  private void locate(SpirvInstruction variable) {
    int start = addressOf(variable.operand(1));
    int end = addressOf(next(variable.operand(0), variable.operand(1)));
    int size = editor.newId();
    body.add(new SpirvInstruction(SpirvInstruction.SUBTRACT, word, size, end, start));
    store(start);
    store(size);
  }

  private void store(int value) {
    body.add(new SpirvInstruction(SpirvInstruction.STORE, place, value));
    place = next(wordPointer, place);
  }

  private int next(int pointerType, int pointer) {
    int id = editor.newId();
    body.add(new SpirvInstruction(SpirvInstruction.POINTER_STEP, pointerType, id, pointer, one));
    return id;
  }

  private int addressOf(int pointer) {
    int id = editor.newId();
    body.add(new SpirvInstruction(SpirvInstruction.POINTER_TO_NUMBER, word, id, pointer));
    return id;
  }

  private Spirv finish() {
    body.add(new SpirvInstruction(SpirvInstruction.RETURN));
    int nothing = editor.type(SpirvInstruction.TYPE_VOID);
    editor.addKernel(
        Spirv.LOCATOR, editor.type(SpirvInstruction.TYPE_FUNCTION, nothing, wordPointer), body);
    return editor.result();
  }
}
