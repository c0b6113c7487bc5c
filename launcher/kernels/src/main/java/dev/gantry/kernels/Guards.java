package dev.gantry.kernels;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The comparisons of a thread's index with a bound, such as {@code i < n}. In a vector loop each
 * would mask the stores behind it, which some processors make ten times slower. So a row of threads
 * is cut into spans within which no guard changes, and the span's first thread answers for all.
 */
final class Guards {
  /** The position of the span's first thread. */
  static final String STEADY = "%gantry.steady";

  /**
   * Gives the threads from the first up to where one guard may change. That is one thread if the
   * index wraps around or changes its sign within the row.
   */
  private static final String LIMIT =
      """
      {v}first = freeze {T} {first}
      {v}last = freeze {T} {last}
      {v}bound = freeze {T} {bound}
      {v}rise = sub {T} {v}last, {v}first
      {v}straight = icmp eq {T} {v}rise, %gantry.others.{T}
      {v}signs = xor {T} {v}first, {v}last
      {v}one.sign = icmp sge {T} {v}signs, 0
      {v}simple = and i1 {v}straight, {v}one.sign
      {v}gap = sub {T} {v}bound, {v}first
      {v}before = sub {T} {v}gap, 1
      {v}at.bound = icmp eq {T} {v}gap, 0
      {v}equal = select i1 {v}at.bound, {T} 0, {T} {v}before
      {v}alike = select i1 {v}simple, {T} {v}{choice}, {T} 0
      {v}few = call {T} @llvm.umin.{T}({T} {v}alike, {T} %gantry.others.{T})
      {v}narrow = {narrowing} {T} {v}few to i32
      {v}least = call i32 @llvm.umin.i32(i32 {v}narrow, i32 {before})
      """;

  private final Flow flow;
  private final Keeping keeping;
  private final Recipes recipes;

  /** By the number of the place where it starts, the blocks of each stretch. */
  private final List<Set<String>> stretches = new ArrayList<>();

  /** Likewise, the guards that a span's first thread answers for. */
  private final List<Set<String>> steady = new ArrayList<>();

  Guards(Flow flow, Keeping keeping, Recipes recipes) {
    this.flow = flow;
    this.keeping = keeping;
    this.recipes = recipes;
    for (int number = 0; number <= flow.barriers.size(); number++) {
      stretches.add(flow.stretchFrom(number));
      steady.add(new LinkedHashSet<>());
    }
  }

  /**
   * Tells whether a value is a guard that can be steady in a block, and if so notes that it is. Its
   * bound has to be known from the start of each stretch that gets there.
   */
  boolean makeSteady(String value, String block) {
    if (indexSideOf(value) < 0) {
      return false;
    }
    List<Integer> through =
        IntStream.range(0, stretches.size())
            .filter(each -> stretches.get(each).contains(block))
            .boxed()
            .toList();
    for (String ingredient : keeping.ingredientsOf(value)) {
      if (through.stream()
          .anyMatch(each -> stretches.get(each).contains(flow.homeOf(ingredient)))) {
        return false;
      }
    }
    through.forEach(each -> steady.get(each).add(value));
    return true;
  }

  /**
   * Returns the body of a function that takes what a step does, and gives how many threads after
   * the one at {@link #STEADY} are in its span.
   *
   * @param kept gives the text that reads one of the group's kept values
   */
  String spanBody(UnaryOperator<String> kept) {
    List<String> out = new ArrayList<>();
    out.add(
        """
        gantry.start:
        %gantry.width = extractelement {position} %gantry.steady, i32 9
        %gantry.own = extractelement {position} %gantry.steady, i32 6
        %gantry.less = sub i32 %gantry.width, 1
        %gantry.last.x = and i32 %gantry.less, 1023
        %gantry.last = insertelement {position} %gantry.steady, i32 %gantry.last.x, i32 6
        %gantry.others.i32 = sub i32 %gantry.last.x, %gantry.own
        %gantry.others.i64 = zext i32 %gantry.others.i32 to i64
        switch i32 %gantry.from, label %gantry.from.0 ["""
            .replace("{position}", Names.POSITION_TYPE));
    for (int number = 1; number < steady.size(); number++) {
      out.add("i32 " + number + ", label %gantry.from." + number);
    }
    out.add("]");
    for (int number = 0; number < steady.size(); number++) {
      out.add("gantry.from." + number + ":");
      String least = "%gantry.others.i32";
      for (String guard : steady.get(number)) {
        least = limit(guard, least, each -> recipes.emit(kept.apply(each), out), out);
      }
      out.add("ret i32 " + least);
    }
    return String.join("\n", out);
  }

  private String limit(String guard, String before, UnaryOperator<String> kept, List<String> out) {
    Instruction comparison = flow.definitionOf(guard);
    int side = indexSideOf(guard);
    String index = operandsOf(comparison).get(side);
    String type = Syntax.firstType(comparison.text());
    // With the index on the left, < and >= change at the bound, and <= and > just after it.
    boolean changesAtBound = comparison.text().matches(".* [us](lt|ge) .*") == (side == 0);
    String prefix = recipes.newName() + ".";
    String first = recipes.anywhere(index, STEADY, kept, out);
    String last = recipes.anywhere(index, "%gantry.last", kept, out);
    String bound = recipes.anywhere(operandsOf(comparison).get(1 - side), STEADY, kept, out);
    out.add(
        LIMIT
            .replace("{first}", first)
            .replace("{last}", last)
            .replace("{bound}", bound)
            .replace(
                "{choice}",
                comparison.text().matches(".* (eq|ne) .*")
                    ? "equal"
                    : changesAtBound ? "before" : "gap")
            .replace("{narrowing}", type.equals("i32") ? "bitcast" : "trunc")
            .replace("{before}", before)
            .replace("{T}", type)
            .replace("{v}", prefix));
    return prefix + "least";
  }

  /** Returns which operand of a guard is the index, or -1 if the value is no guard. */
  private int indexSideOf(String value) {
    Instruction instruction = flow.definitionOf(value);
    if (!instruction.is("icmp") || !keeping.hasRecipe(value)) {
      return -1;
    }
    return risingOperandOf(instruction);
  }

  private int risingOperandOf(Instruction binary) {
    List<String> operands = operandsOf(binary);
    return rises(operands.get(0)) && isLevel(operands.get(1))
        ? 0
        : rises(operands.get(1)) && isLevel(operands.get(0)) ? 1 : -1;
  }

  /** Tells whether a value is one more for each next thread of a row, unless it wraps around. */
  private boolean rises(String value) {
    if (!flow.definitions.containsKey(value) || !keeping.hasRecipe(value)) {
      return false;
    }
    Instruction instruction = flow.definitionOf(value);
    String text = instruction.fields().getFirst();
    if (instruction.callee().equals(Names.POSITION)) {
      return instruction.argument().equals(Integer.toString(Names.FIRST_THREAD_FIELD));
    }
    if (text.matches("(zext|sext|trunc) .* to i(32|64)")) {
      return flow.valuesIn(text).stream().anyMatch(this::rises);
    }
    if (text.matches("(add|or disjoint) .*")) {
      return risingOperandOf(instruction) >= 0;
    }
    return instruction.is("sub") && risingOperandOf(instruction) == 0;
  }

  /** Tells whether a part of a recipe is the same for all threads of a row. */
  private boolean isLevel(String value) {
    if (!flow.definitions.containsKey(value) || keeping.isUniform(value)) {
      return true;
    }
    Instruction instruction = flow.definitionOf(value);
    return instruction.callee().equals(Names.POSITION)
        ? instruction.argument().matches("[78]")
        : Uniformity.isPure(instruction)
            && flow.valuesIn(instruction.text()).stream().allMatch(this::isLevel);
  }

  private static List<String> operandsOf(Instruction binary) {
    return binary.fields().stream().map(Syntax::lastWord).toList();
  }
}
