package dev.gantry.kernels;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Decides how each value gets across a barrier. Indices and addresses are worked out again, and
 * uniform values are kept once for the group, so that the optimiser still sees that neighbouring
 * threads touch neighbouring memory. Only the rest is stored for each thread.
 */
final class Keeping {
  /** The most instructions with which one value is worked out again. */
  private static final int MAX_RECIPE = 40;

  private static final int NO_RECIPE = MAX_RECIPE + 1;

  final List<String> forGroup = new ArrayList<>();
  final List<String> forThread = new ArrayList<>();

  private final Flow flow;
  private final Uniformity uniformity;
  private final Map<String, Integer> recipeSizes = new HashMap<>();
  private final Set<String> recomputed = new HashSet<>();
  private final Map<String, Set<String>> live;

  Keeping(Flow flow) {
    this.flow = flow;
    uniformity = new Uniformity(flow);
    for (String value : across(flow.liveValues(this::itself))) {
      if (hasRecipe(value)) {
        recomputed.add(value);
      }
    }
    live = flow.liveValues(value -> isRecomputed(value) ? ingredientsOf(value) : itself(value));
    across(live).forEach(value -> (uniformity.isUniform(value) ? forGroup : forThread).add(value));
  }

  Set<String> keptAt(Flow.Barrier barrier) {
    return Objects.requireNonNull(live.get(barrier.next()));
  }

  boolean isUniform(String value) {
    return uniformity.isUniform(value);
  }

  boolean isKept(String value) {
    return forGroup.contains(value) || forThread.contains(value);
  }

  boolean isRecomputed(String value) {
    return recomputed.contains(value);
  }

  boolean hasRecipe(String value) {
    return recipeSizeOf(value) <= MAX_RECIPE;
  }

  private Set<String> across(Map<String, Set<String>> liveValues) {
    Set<String> values = new LinkedHashSet<>();
    flow.barriers.values().forEach(each -> values.addAll(liveValues.get(each.next())));
    return values;
  }

  /** A variable's address is at hand everywhere. */
  private Set<String> itself(String value) {
    return flow.definitionOf(value).is("alloca") ? Set.of() : Set.of(value);
  }

  /** Returns the values without a recipe that one with a recipe is worked out from. */
  Set<String> ingredientsOf(String value) {
    Set<String> all = new LinkedHashSet<>();
    for (String operand : flow.valuesIn(flow.definitionOf(value).text())) {
      all.addAll(hasRecipe(operand) ? ingredientsOf(operand) : itself(operand));
    }
    return all;
  }

  private int recipeSizeOf(String value) {
    Integer known = recipeSizes.get(value);
    if (known != null) {
      return known;
    }
    Instruction instruction = flow.definitionOf(value);
    int size = Uniformity.isPure(instruction) && isCheap(instruction) ? 1 : NO_RECIPE;
    for (String operand : flow.valuesIn(instruction.text())) {
      if (size == NO_RECIPE) {
        break;
      }
      boolean atHand = uniformity.isUniform(operand) || itself(operand).isEmpty();
      size += hasRecipe(operand) || !atHand ? recipeSizeOf(operand) : 0;
      size = Math.min(size, NO_RECIPE);
    }
    recipeSizes.put(value, size);
    return size;
  }

  /** A division by a variable is not. */
  private boolean isCheap(Instruction instruction) {
    return !instruction.opcode().matches(".(div|rem)")
        || !instruction.fields().getLast().startsWith("%");
  }
}
