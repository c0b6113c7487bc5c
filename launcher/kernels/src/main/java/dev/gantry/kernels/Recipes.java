package dev.gantry.kernels;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Writes the code that works a value out again, from the position and from uniform values. */
final class Recipes {
  static final String OWN = "%gantry.position";

  /** What these promise may hold only for the threads that come to the original. */
  private static final Pattern PROMISES =
      Pattern.compile(" (nuw|nsw|nneg|exact|samesign|inbounds|nusw)(?= )");

  private final Flow flow;
  private final Keeping keeping;
  private int names;

  Recipes(Flow flow, Keeping keeping) {
    this.flow = flow;
    this.keeping = keeping;
  }

  /**
   * Works out an operand for the thread at a position, which need not be one that would do so.
   *
   * @param ingredient gives a value that has no recipe
   */
  String anywhere(
      String value, String position, UnaryOperator<String> ingredient, List<String> out) {
    if (!flow.definitions.containsKey(value)) {
      return value;
    }
    if (!keeping.hasRecipe(value)) {
      return ingredient.apply(value);
    }
    String text =
        Syntax.withLocals(
            flow.definitionOf(value).text(), name -> anywhere(name, position, ingredient, out));
    text = PROMISES.matcher(text).replaceAll("").replaceFirst("^or disjoint", "add");
    return emit(at(position, new Instruction("", text)).text(), out);
  }

  /** Replaces a question for the position, or for the group's memory, by its answer. */
  static Instruction at(String position, Instruction instruction) {
    return switch (instruction.callee()) {
      case Names.POSITION ->
          new Instruction(
              instruction.result(),
              "extractelement "
                  + Names.POSITION_TYPE
                  + " "
                  + position
                  + ", i32 "
                  + instruction.argument());
      case Names.DYNAMIC_SHARED ->
          new Instruction(instruction.result(), "getelementptr i8, ptr %gantry.shared, i64 0");
      default -> instruction;
    };
  }

  /** Adds an instruction, and returns the name of its value. */
  String emit(String text, List<String> out) {
    String name = newName();
    out.add(name + " = " + text);
    return name;
  }

  String newName() {
    return "%gantry." + ++names;
  }
}
