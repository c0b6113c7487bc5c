package dev.gantry.kernels;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A function's definition.
 *
 * @param header its line that starts with {@code define}
 * @param body the lines between that and the closing brace
 */
record IrFunction(String header, List<String> body) {
  private static final Pattern LABEL = Pattern.compile("(\"[^\"]*\"|[-\\w$.]+):.*");

  /**
   * A parameter.
   *
   * @param type its type
   * @param declaration that with its attributes
   * @param name the name of its value
   */
  record Parameter(String type, String declaration, String name) {}

  String name() {
    return Syntax.globals(header).getFirst();
  }

  List<Parameter> parameters() {
    String list =
        Syntax.split(header.substring(header.indexOf(name()), header.lastIndexOf('{')), ' ')
            .getFirst()
            .substring(name().length());
    List<Parameter> all = new ArrayList<>();
    for (String each : Syntax.split(Syntax.inside(list, '('), ',')) {
      String name = Syntax.lastWord(each);
      String declaration = each.substring(0, each.length() - name.length()).strip();
      all.add(new Parameter(Syntax.split(each, ' ').getFirst(), declaration, name));
    }
    return all;
  }

  Set<String> mentions() {
    Set<String> names = new HashSet<>();
    body.forEach(line -> names.addAll(Syntax.globals(line)));
    return names;
  }

  /** Needs a name on every block. It leaves out where variables are, but keeps the lines. */
  List<Block> blocks() {
    List<Block> blocks = new ArrayList<>();
    for (String line : body) {
      Matcher label = LABEL.matcher(line);
      String text = line.strip();
      if (label.matches()) {
        blocks.add(new Block("%" + label.group(1), new ArrayList<>()));
      } else if (!text.isEmpty() && !text.startsWith("#dbg_") && !text.startsWith(";")) {
        List<Instruction> instructions = blocks.getLast().instructions();
        boolean continues = line.startsWith("   ") || text.startsWith("]");
        instructions.add(
            Instruction.parse(continues ? instructions.removeLast() + " " + text : text));
      }
    }
    return blocks;
  }

  @Override
  public String toString() {
    return header + "\n" + String.join("\n", body) + "\n}\n";
  }
}
