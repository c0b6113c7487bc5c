package dev.gantry.kernels;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * One instruction of LLVM IR.
 *
 * @param result the name of its value, or empty
 * @param text what follows that name and its equals sign
 */
record Instruction(String result, String text) {
  private static final Pattern ASSIGNMENT = Pattern.compile("(%(?:\"[^\"]*\"|\\S+)) = (.*)");
  private static final Pattern TARGET = Pattern.compile("label (%(?:\"[^\"]*\"|[-\\w$.]+))");
  private static final Set<String> CALLS = Set.of("tail", "musttail", "notail", "call", "invoke");

  /**
   * One of a phi's values.
   *
   * @param value what it is
   * @param block where control comes from then
   */
  record Incoming(String value, String block) {}

  static Instruction parse(String line) {
    Matcher assignment = ASSIGNMENT.matcher(line);
    return assignment.matches()
        ? new Instruction(assignment.group(1), assignment.group(2))
        : new Instruction("", line);
  }

  String opcode() {
    return text.split("[ ,]", 2)[0];
  }

  boolean is(String opcode) {
    return opcode().equals(opcode);
  }

  /** Returns the parts between its commas, without the metadata. The first has the opcode. */
  List<String> fields() {
    return Syntax.split(text, ',').stream().filter(field -> !field.startsWith("!")).toList();
  }

  boolean isCall() {
    return CALLS.contains(opcode());
  }

  /** Returns the function that it calls by name, or empty. */
  String callee() {
    String call = callWord();
    return call.startsWith("@") ? Syntax.globals(call).getFirst() : "";
  }

  /** Returns the value of a call's only argument. */
  String argument() {
    return arguments().getFirst();
  }

  List<String> arguments() {
    return Syntax.split(Syntax.inside(callWord(), '('), ',').stream()
        .map(Syntax::lastWord)
        .toList();
  }

  List<String> successors() {
    return TARGET.matcher(text).results().map(found -> found.group(1)).distinct().toList();
  }

  List<Incoming> incoming() {
    List<Incoming> all = new ArrayList<>();
    for (String field : fields()) {
      List<String> pair = Syntax.split(Syntax.inside(Syntax.lastWord(field), '['), ',');
      all.add(new Incoming(pair.getFirst(), pair.getLast()));
    }
    return all;
  }

  /** Returns this phi with other values. */
  Instruction withIncoming(List<Incoming> all) {
    return new Instruction(
        result,
        all.stream()
            .map(each -> "[ " + each.value() + ", " + each.block() + " ]")
            .collect(Collectors.joining(", ", phiHead(), "")));
  }

  @Override
  public String toString() {
    return result.isEmpty() ? text : result + " = " + text;
  }

  private String phiHead() {
    String first = fields().getFirst();
    return first.substring(0, first.length() - Syntax.lastWord(first).length());
  }

  private String callWord() {
    return !isCall()
        ? ""
        : Syntax.split(fields().getFirst(), ' ').stream()
            .filter(word -> word.startsWith("@") && word.endsWith(")"))
            .findFirst()
            .orElse("");
  }
}
