package dev.gantry.kernels;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes a kernel's step: the function that runs one thread from the start or from a barrier, up to
 * the next barrier or the end. It returns the number of that place, and the group's kept values.
 */
final class Step {
  /** What a step takes after the kernel's own parameters, except for the kept values. */
  static final String PARAMETERS =
      "i32 %gantry.from, "
          + Names.POSITION_TYPE
          + " %gantry.position, "
          + Names.POSITION_TYPE
          + " %gantry.steady, ptr %gantry.published, ptr %gantry.state, ptr %gantry.shared,"
          + " i64 %gantry.thread";

  /** More than a group's threads, so that the arrays do not all fall into one set of the cache. */
  private static final int ROW = 1024 + 16;

  final Flow flow;
  private final IrModule module;
  private final Keeping keeping;
  private final Recipes recipes;
  private final Guards guards;

  /** The arrays of the state, with an element for each thread: by value or variable, its type. */
  private final Map<String, String> arrays = new LinkedHashMap<>();

  /** The code so far. A block's last instruction is apart, since phis add loads before it. */
  private final Map<String, List<String>> bodies = new LinkedHashMap<>();

  private final Map<String, String> ends = new HashMap<>();

  Step(IrModule module, IrFunction inlined) {
    this.module = module;
    flow = new Flow(inlined.blocks());
    keeping = new Keeping(flow);
    recipes = new Recipes(flow, keeping);
    guards = new Guards(flow, keeping, recipes);
    keeping.forThread.forEach(value -> arrays.put(value, typeOf(value)));
    for (Instruction instruction : flow.definitions.values()) {
      if (instruction.is("alloca") && !flow.barriers.isEmpty()) {
        arrays.put(instruction.result(), typeOfVariable(instruction));
      }
    }
  }

  String resultType() {
    return Stream.concat(Stream.of("i32"), keeping.forGroup.stream().map(this::typeOf))
        .collect(Collectors.joining(", ", "{ ", " }"));
  }

  String stateType() {
    return arrays.values().stream()
        .map(type -> "[" + ROW + " x " + type + "]")
        .collect(Collectors.joining(", ", "{ ", " }"));
  }

  String body() {
    flow.blocks.keySet().forEach(name -> bodies.put(name, new ArrayList<>()));
    Map<String, List<String>> phis = new HashMap<>();
    flow.blocks.values().forEach(this::translate);
    for (Block block : flow.blocks.values()) {
      phis.put(block.name(), block.phis().stream().map(this::translatePhi).toList());
    }
    List<String> lines = start();
    bodies.forEach(
        (name, body) -> {
          lines.add(name.substring(1) + ":");
          lines.addAll(phis.get(name));
          lines.addAll(body);
          lines.add(ends.get(name));
        });
    return String.join("\n", lines);
  }

  /** Call it after {@link #body}. */
  String spanBody() {
    return guards.spanBody(this::readingKept);
  }

  private String readingKept(String value) {
    return "extractvalue "
        + resultType()
        + " %gantry.kept, "
        + (keeping.forGroup.indexOf(value) + 1);
  }

  private List<String> start() {
    List<String> lines = new ArrayList<>(List.of("gantry.start:"));
    for (String value : flow.definitions.keySet()) {
      if (keeping.isKept(value)) {
        lines.add(slotOf(value) + " = alloca " + typeOf(value));
      } else if (arrays.containsKey(value)) {
        lines.add(value + " = " + elementOf(value));
      } else if (isFixedVariable(flow.definitionOf(value))) {
        lines.add(flow.definitionOf(value).toString());
      }
    }
    lines.add("switch i32 %gantry.from, label " + flow.entry().name() + " [");
    flow.barriers
        .values()
        .forEach(each -> lines.add("i32 " + each.number() + ", label " + each.next()));
    lines.add("]");
    return lines;
  }

  private void translate(Block block) {
    List<String> out = bodyOf(block.name());
    List<String> first = new ArrayList<>();
    for (Flow.Barrier barrier : flow.barriers.values()) {
      if (barrier.next().equals(block.name())) {
        keeping.keptAt(barrier).forEach(value -> restore(value, first));
      }
    }
    out.addAll(0, first);
    for (Instruction instruction :
        block.instructions().subList(0, block.instructions().size() - 1)) {
      if (instruction.is("landingpad")) {
        out.addFirst(instruction.toString()); // Nothing may stand between it and the phis.
      } else if (!instruction.is("phi") && !isDropped(instruction)) {
        out.add(rewritten(instruction, block.name(), out).toString());
      }
      keep(instruction, out);
    }
    Instruction end = block.terminator();
    Flow.Barrier barrier = flow.barriers.get(block.name());
    if (barrier != null) {
      ends.put(block.name(), stopAt(barrier, out));
    } else if (end.is("ret")) {
      ends.put(block.name(), "ret " + resultType() + " " + resultAt(0, out));
    } else {
      ends.put(block.name(), rewritten(end, block.name(), out).toString());
      if (keeping.isKept(end.result())) { // That of an invoke exists only in the next block.
        bodyOf(end.successors().getFirst()).addFirst(store(end.result()));
      }
    }
  }

  private void keep(Instruction instruction, List<String> out) {
    if (keeping.isKept(instruction.result())) {
      out.add(store(instruction.result()));
    }
  }

  private String store(String value) {
    return "store " + typeOf(value) + " " + value + ", ptr " + slotOf(value);
  }

  private String translatePhi(Instruction phi) {
    // A block that leads here twice has to give the same value twice.
    Map<String, Instruction.Incoming> byBlock = new HashMap<>();
    List<Instruction.Incoming> all = new ArrayList<>();
    for (Instruction.Incoming each : phi.incoming()) {
      all.add(
          byBlock.computeIfAbsent(
              each.block(),
              from ->
                  new Instruction.Incoming(withOperands(each.value(), from, bodyOf(from)), from)));
    }
    return phi.withIncoming(all).toString();
  }

  private Instruction rewritten(Instruction instruction, String block, List<String> out) {
    String value = instruction.result();
    if (!value.isEmpty() && guards.makeSteady(value, block)) {
      return new Instruction(value, "freeze i1 " + steadily(value, out));
    }
    Instruction rewritten =
        Recipes.at(
            Recipes.OWN, new Instruction(value, withOperands(instruction.text(), block, out)));
    // A function that was not inlined reads its position from the thread's own storage.
    if (rewritten.isCall() && !rewritten.callee().startsWith("@llvm.")) {
      out.add("store " + Names.POSITION_TYPE + " %gantry.position, ptr %gantry.published, align 4");
    }
    return rewritten;
  }

  private String steadily(String guard, List<String> out) {
    return recipes.anywhere(guard, Guards.STEADY, each -> load(each, out), out);
  }

  private String withOperands(String text, String block, List<String> out) {
    return Syntax.withLocals(
        text,
        name ->
            flow.isDefinedIn(name, block)
                ? name
                : keeping.isRecomputed(name) ? recompute(name, block, out) : load(name, out));
  }

  private String recompute(String value, String block, List<String> out) {
    if (guards.makeSteady(value, block)) {
      return steadily(value, out);
    }
    String text =
        Syntax.withLocals(
            flow.definitionOf(value).text(),
            name ->
                flow.definitions.containsKey(name) && keeping.hasRecipe(name)
                    ? recompute(name, block, out)
                    : load(name, out));
    return recipes.emit(Recipes.at(Recipes.OWN, new Instruction("", text)).text(), out);
  }

  private String load(String value, List<String> out) {
    return keeping.isKept(value)
        ? recipes.emit("load " + typeOf(value) + ", ptr " + slotOf(value), out)
        : value;
  }

  private void restore(String value, List<String> out) {
    String restored =
        keeping.forGroup.contains(value)
            ? recipes.emit(readingKept(value), out)
            : recipes.emit(
                "load " + typeOf(value) + ", ptr " + recipes.emit(elementOf(value), out), out);
    out.add("store " + typeOf(value) + " " + restored + ", ptr " + slotOf(value));
  }

  private String stopAt(Flow.Barrier barrier, List<String> out) {
    String result = resultAt(barrier.number(), out);
    for (String value : keeping.keptAt(barrier)) {
      String typed = typeOf(value) + " " + load(value, out);
      int member = keeping.forGroup.indexOf(value) + 1;
      if (member > 0) {
        result =
            recipes.emit(
                "insertvalue " + resultType() + " " + result + ", " + typed + ", " + member, out);
      } else {
        String element = recipes.emit(elementOf(value), out);
        out.add("store " + typed + ", ptr " + element);
      }
    }
    return "ret " + resultType() + " " + result;
  }

  private String resultAt(int place, List<String> out) {
    return recipes.emit("insertvalue " + resultType() + " poison, i32 " + place + ", 0", out);
  }

  /** Variables are made at the start, and those in the state have no lifetime to mark. */
  private boolean isDropped(Instruction instruction) {
    return isFixedVariable(instruction)
        || (instruction.callee().startsWith("@llvm.lifetime.") && !flow.barriers.isEmpty());
  }

  private boolean isFixedVariable(Instruction instruction) {
    return instruction.is("alloca")
        && flow.isDefinedIn(instruction.result(), flow.entry().name())
        && instruction.fields().stream().skip(1).noneMatch(field -> field.contains("%"));
  }

  /** The empty array gives each thread's element the variable's alignment. */
  private String typeOfVariable(Instruction variable) {
    if (!isFixedVariable(variable)) {
      throw new Refusal("has a barrier, and so cannot have an array of variable length");
    }
    List<String> fields = variable.fields();
    return "{ [0 x <%s x i8>], [%s x %s] }"
        .formatted(
            Syntax.lastWord(fields.getLast()),
            fields.size() > 2 ? Syntax.lastWord(fields.get(1)) : "1",
            Syntax.firstType(fields.getFirst()));
  }

  private String elementOf(String value) {
    return "getelementptr inbounds %s, ptr %%gantry.state, i64 0, i32 %d, i64 %%gantry.thread"
        .formatted(stateType(), List.copyOf(arrays.keySet()).indexOf(value));
  }

  private List<String> bodyOf(String block) {
    return Objects.requireNonNull(bodies.get(block));
  }

  private String typeOf(String value) {
    return ValueTypes.of(flow.definitionOf(value), module);
  }

  private static String slotOf(String value) {
    return "%\"gantry.slot." + Syntax.bare(value) + "\"";
  }
}
