package dev.gantry.kernels;

import java.util.List;

/** Tells the type of an instruction's value, which the text of LLVM IR leaves to its reader. */
final class ValueTypes {
  private ValueTypes() {}

  static String of(Instruction instruction, IrModule module) {
    List<String> fields = instruction.fields();
    String first = Syntax.firstType(fields.getFirst());
    return switch (instruction.opcode()) {
      case "alloca" -> "ptr";
      case "getelementptr", "select", "atomicrmw", "va_arg" -> Syntax.firstType(fields.get(1));
      case "cmpxchg" -> "{ " + Syntax.firstType(fields.get(1)) + ", i1 }";
      case "icmp", "fcmp" -> first.startsWith("<") ? vector(first, "i1") : "i1";
      case "extractelement" -> elementOf(first);
      case "shufflevector" -> vector(Syntax.firstType(fields.get(2)), elementOf(first));
      case "extractvalue" -> member(first, fields.subList(1, fields.size()), module);
      default -> isCast(instruction) ? Syntax.firstType(afterTo(fields.getFirst())) : first;
    };
  }

  static boolean isCast(Instruction instruction) {
    return instruction
        .opcode()
        .matches("(fp)?trunc|(z|s|fp)ext|fpto[us]i|[us]itofp|ptrto\\w+|inttoptr|\\w+cast");
  }

  private static String afterTo(String field) {
    List<String> words = Syntax.split(field, ' ');
    return String.join(" ", words.subList(words.lastIndexOf("to") + 1, words.size()));
  }

  /** Returns a vector that has the length of another. */
  private static String vector(String other, String element) {
    return other.substring(0, other.indexOf(" x ")) + " x " + element + ">";
  }

  private static String elementOf(String arrayOrVector) {
    return arrayOrVector.substring(arrayOrVector.indexOf(" x ") + 3, arrayOrVector.length() - 1);
  }

  private static String member(String aggregate, List<String> indices, IrModule module) {
    String type = aggregate;
    for (String index : indices) {
      type = module.resolve(type).replaceFirst("^<(\\{.*})>$", "$1");
      type =
          type.startsWith("[")
              ? elementOf(type)
              : Syntax.split(Syntax.inside(type, '{'), ',').get(Integer.parseInt(index));
    }
    return type;
  }
}
