package dev.gantry.kernels;

import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Finds the values that are the same in all threads of a group whenever those meet at a barrier.
 * What is read from memory never counts, since one thread may write it before the next one reads.
 */
final class Uniformity {
  private static final String ARITHMETIC =
      "f?(add|sub|mul)|[usf](div|rem)|fneg|shl|[la]shr|and|or|xor|[if]cmp|select|freeze"
          + "|getelementptr|(extract|insert)(element|value)|shufflevector";
  private static final String ARITHMETIC_CALLS =
      "@llvm\\.([us](min|max)|abs|fsh[lr]|ct(lz|tz|pop)|threadlocal\\.address)\\..*";

  private final Flow flow;
  private final List<String> order;
  private final Map<String, BitSet> postDominators = new HashMap<>();
  private final Set<String> varying = new HashSet<>();

  Uniformity(Flow flow) {
    this.flow = flow;
    order = List.copyOf(flow.blocks.keySet());
    findPostDominators();
    Set<String> forks = new HashSet<>();
    int known;
    do {
      known = varying.size();
      for (Instruction instruction : flow.definitions.values()) {
        if (variesOfItself(instruction) || usesVarying(instruction)) {
          varying.add(instruction.result());
        }
      }
      for (Block block : flow.blocks.values()) {
        Instruction end = block.terminator();
        if ((!end.opcode().matches("br|switch") || usesVarying(end)) && forks.add(block.name())) {
          markJoinsOf(block.name());
        }
      }
    } while (varying.size() > known);
  }

  boolean isUniform(String value) {
    return !varying.contains(value);
  }

  /** Tells whether an instruction's value depends on nothing but its operands and the position. */
  static boolean isPure(Instruction instruction) {
    String callee = instruction.callee();
    return instruction.opcode().matches(ARITHMETIC)
        || ValueTypes.isCast(instruction)
        || callee.matches(ARITHMETIC_CALLS)
        || callee.equals(Names.POSITION)
        || callee.equals(Names.DYNAMIC_SHARED);
  }

  private static boolean variesOfItself(Instruction instruction) {
    if (instruction.callee().equals(Names.POSITION)) {
      String field = instruction.argument();
      return !field.matches("\\d\\d?")
          || Integer.parseInt(field) / 3 == Names.FIRST_THREAD_FIELD / 3;
    }
    return !instruction.is("phi") && !isPure(instruction);
  }

  private boolean usesVarying(Instruction instruction) {
    return !Collections.disjoint(varying, flow.valuesIn(instruction.text()));
  }

  /**
   * Threads part at a fork. A phi then varies where their ways join again, and anywhere in a loop
   * that they may leave at different times. Ways that end at a barrier need no join.
   */
  private void markJoinsOf(String fork) {
    BitSet after = Objects.requireNonNull(postDominators.get(fork));
    Set<String> reached = new HashSet<>();
    for (String way : flow.stepsFrom(fork)) {
      for (String block :
          flow.reachable(way, each -> each.equals(fork) || !after.get(order.indexOf(each)))) {
        if (!reached.add(block)) {
          markPhis(block);
        }
      }
    }
    if (reached.contains(fork)) {
      reached.forEach(this::markPhis);
    }
  }

  private void markPhis(String block) {
    flow.block(block).phis().forEach(phi -> varying.add(phi.result()));
  }

  private void findPostDominators() {
    BitSet all = new BitSet();
    all.set(0, order.size());
    for (boolean changed = true; changed; ) {
      changed = false;
      for (int index = order.size() - 1; index >= 0; index--) {
        List<String> steps = flow.stepsFrom(order.get(index));
        BitSet common = steps.isEmpty() ? new BitSet() : (BitSet) all.clone();
        steps.forEach(next -> common.and(postDominators.getOrDefault(next, all)));
        common.set(index);
        changed |= !common.equals(postDominators.put(order.get(index), common));
      }
    }
  }
}
