package dev.gantry.kernels;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** A kernel's blocks, cut so that each barrier ends one. */
final class Flow {
  /**
   * One place where threads wait.
   *
   * @param number counted from 1, since 0 is the kernel's start and its end
   * @param before the function to call ahead of the first thread, or {@code null} in IR
   * @param after likewise when all have come
   * @param next the block at which they go on
   */
  record Barrier(int number, String before, String after, String next) {}

  final Map<String, Block> blocks = new LinkedHashMap<>();

  /** By the block that each ends. */
  final Map<String, Barrier> barriers = new LinkedHashMap<>();

  final Map<String, Instruction> definitions = new LinkedHashMap<>();
  private final Map<String, String> homes = new HashMap<>();

  Flow(List<Block> uncut) {
    Map<String, String> lastParts = new HashMap<>();
    uncut.forEach(block -> lastParts.put(block.name(), cut(block)));
    for (Block block : blocks.values()) {
      block.instructions().replaceAll(each -> each.is("phi") ? renamed(each, lastParts) : each);
      for (Instruction instruction : block.instructions()) {
        if (!instruction.result().isEmpty()) {
          definitions.put(instruction.result(), instruction);
          homes.put(instruction.result(), block.name());
        }
      }
    }
  }

  Block entry() {
    return blocks.values().iterator().next();
  }

  Block block(String name) {
    return Objects.requireNonNull(blocks.get(name));
  }

  Instruction definitionOf(String value) {
    return Objects.requireNonNull(definitions.get(value));
  }

  String homeOf(String value) {
    return Objects.requireNonNull(homes.get(value));
  }

  boolean isDefinedIn(String value, String block) {
    return block.equals(homes.get(value));
  }

  /** Returns the values in a text that instructions define. */
  List<String> valuesIn(String text) {
    return Syntax.locals(text).stream().filter(definitions::containsKey).toList();
  }

  /** Returns where a thread can go from a block without waiting. */
  List<String> stepsFrom(String block) {
    return barriers.containsKey(block) ? List.of() : block(block).terminator().successors();
  }

  /** Returns the blocks that a thread can reach without waiting, if it goes on only from some. */
  Set<String> reachable(String start, Predicate<String> goesOn) {
    Set<String> reached = new LinkedHashSet<>();
    Deque<String> left = new ArrayDeque<>(List.of(start));
    for (String block = left.poll(); block != null; block = left.poll()) {
      if (reached.add(block) && goesOn.test(block)) {
        left.addAll(stepsFrom(block));
      }
    }
    return reached;
  }

  /** Returns the blocks from a barrier, or from the start, up to the next barriers. */
  Set<String> stretchFrom(int number) {
    String start =
        number == 0 ? entry().name() : List.copyOf(barriers.values()).get(number - 1).next();
    return reachable(start, _ -> true);
  }

  /** Returns the barriers at which such a stretch can end. */
  List<Barrier> barriersAfter(int number) {
    return stretchFrom(number).stream().map(barriers::get).filter(Objects::nonNull).toList();
  }

  /**
   * Returns the values that are needed at the start of each block or after it.
   *
   * @param needs what a use of a value takes, outside the block that defines it
   */
  Map<String, Set<String>> liveValues(Function<String, Set<String>> needs) {
    Map<String, List<String>> predecessors = new HashMap<>();
    Map<String, Set<String>> live = new HashMap<>();
    Deque<Map.Entry<String, String>> uses = new ArrayDeque<>();
    for (Block block : blocks.values()) {
      live.put(block.name(), new LinkedHashSet<>());
      for (String next : block.terminator().successors()) {
        predecessors.computeIfAbsent(next, _ -> new ArrayList<>()).add(block.name());
      }
      for (Instruction instruction : block.instructions()) {
        List<Instruction.Incoming> operands =
            instruction.is("phi")
                ? instruction.incoming()
                : List.of(new Instruction.Incoming(instruction.text(), block.name()));
        for (Instruction.Incoming operand : operands) {
          valuesIn(operand.value()).stream()
              .filter(value -> !isDefinedIn(value, operand.block()))
              .flatMap(value -> needs.apply(value).stream())
              .forEach(value -> uses.add(Map.entry(value, operand.block())));
        }
      }
    }
    for (Map.Entry<String, String> use = uses.poll(); use != null; use = uses.poll()) {
      String value = use.getKey();
      String block = use.getValue();
      if (!isDefinedIn(value, block) && Objects.requireNonNull(live.get(block)).add(value)) {
        predecessors.getOrDefault(block, List.of()).forEach(it -> uses.add(Map.entry(value, it)));
      }
    }
    return live;
  }

  /** Returns the name of its last part. */
  private String cut(Block whole) {
    Block part = new Block(whole.name(), new ArrayList<>());
    blocks.put(part.name(), part);
    for (Instruction instruction : whole.instructions()) {
      if (instruction.callee().equals(Names.BARRIER)) {
        int number = barriers.size() + 1;
        List<String> calls = instruction.arguments();
        Barrier barrier =
            new Barrier(number, calls.getFirst(), calls.getLast(), "%gantry.after." + number);
        barriers.put(part.name(), barrier);
        part.instructions().add(Instruction.parse("br label " + barrier.next()));
        part = new Block(barrier.next(), new ArrayList<>());
        blocks.put(part.name(), part);
      } else {
        part.instructions().add(instruction);
      }
    }
    return part.name();
  }

  private static Instruction renamed(Instruction phi, Map<String, String> blocks) {
    return new Instruction(
        phi.result(), Syntax.withLocals(phi.text(), name -> blocks.getOrDefault(name, name)));
  }
}
