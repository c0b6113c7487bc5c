package dev.gantry.itests.mapping;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.gantry.OffloadException;
import dev.gantry.itests.mapping.Model.Item;
import dev.gantry.itests.mapping.Model.Kind;
import dev.gantry.itests.mapping.Model.Step;
import dev.gantry.openmp.mapping.MapType;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.tool.Target;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;

/**
 * Random sequences of constructs give what the {@link Model} gives, in any order of their entries.
 */
class MappingModelIT {
  private static final Arbitrary<Integer> WORDS =
      Arbitraries.integers().between(0, Model.WORDS - 1);

  private Bench bench;
  private Model model;
  private long memory;
  private long nextValue;

  @Provide
  Arbitrary<List<Step>> programs() {
    return programs(Arbitraries.oneOf(Arbitraries.just(-1), WORDS), Arbitraries.just(false));
  }

  /** Pointers are left to the test programs, as they let the runtime choose what to copy. */
  @Provide
  Arbitrary<List<Step>> programsWithClose() {
    return programs(Arbitraries.just(-1), chance(3));
  }

  private static Arbitrary<List<Step>> programs(
      Arbitrary<Integer> pointers, Arbitrary<Boolean> closes) {
    Arbitrary<Item> items =
        Combinators.combine(
                WORDS,
                Arbitraries.of(1, 1, 2, 3, 6),
                chance(7),
                chance(2),
                chance(1),
                chance(2),
                chance(1),
                Combinators.combine(closes, pointers).as(Tuple::of))
            .as(
                (first, length, moves, always, present, delete, hold, closeAndPointer) ->
                    new Item(
                        first,
                        Math.min(length, Model.WORDS - first),
                        moves,
                        always,
                        present,
                        delete,
                        hold,
                        closeAndPointer.get1(),
                        closeAndPointer.get2()));
    Arbitrary<Kind> kinds =
        Arbitraries.oneOf(Arbitraries.of(Kind.class), Arbitraries.of(Kind.ENTER, Kind.EXIT));
    return Combinators.combine(kinds, items.list().ofMinSize(1).ofMaxSize(4))
        .as(Step::new)
        .list()
        .ofMinSize(20)
        .ofMaxSize(80);
  }

  @Property(seed = "20261225", tries = 2000)
  void theRuntimeFollowsTheModel(@ForAll("programs") List<Step> steps, @ForAll long orderSeed) {
    follow(steps, new Random(orderSeed), false);
  }

  @Property(seed = "20261229", tries = 1000)
  void itDoesSoUnderUnifiedSharedMemory(
      @ForAll("programsWithClose") List<Step> steps, @ForAll long orderSeed) {
    follow(steps, new Random(orderSeed), true);
  }

  private void follow(List<Step> steps, Random order, boolean sharedMemory) {
    try (Bench opened = new Bench(sharedMemory)) {
      bench = opened;
      model = new Model(sharedMemory);
      memory = bench.hostMemory(8L * Model.WORDS);
      IntStream.range(0, Model.WORDS).forEach(word -> writeHost(word, ++nextValue));
      for (Step step : steps) {
        // A partly present item only draws a warning on the way out, which would flood the output.
        take(
            step.kind() == Kind.ENTER
                ? withOneSpreadItem(withDistinctPointers(step))
                : new Step(
                    step.kind(),
                    step.items().stream().filter(item -> !model.isPartlyCopied(item)).toList()),
            order);
        compare();
      }
    }
  }

  private static Arbitrary<Boolean> chance(int inTen) {
    return Arbitraries.frequency(Tuple.of(10 - inTen, false), Tuple.of(inTen, true));
  }

  private static Step withDistinctPointers(Step step) {
    Set<Integer> pointers = new HashSet<>();
    return new Step(
        step.kind(),
        step.items().stream()
            .filter(item -> item.pointer() < 0 || pointers.add(item.pointer()))
            .toList());
  }

  /** Where two such items share a gap, their order decides into which blocks it is cut. */
  private Step withOneSpreadItem(Step step) {
    List<Item> items = new ArrayList<>(step.items());
    items.removeAll(step.items().stream().filter(model::isSpread).distinct().skip(1).toList());
    return new Step(step.kind(), items);
  }

  private void take(Step step, Random order) {
    switch (step.kind()) {
      case HOST_WRITE ->
          step.items().forEach(item -> item.words().forEach(word -> writeHost(word, ++nextValue)));
      case DEVICE_WRITE -> step.items().forEach(item -> item.words().forEach(this::writeDevice));
      case ENTER -> construct(step, Target.Kind.ENTER_DATA, MapType.TO, order, model::enter);
      case EXIT -> construct(step, Target.Kind.EXIT_DATA, MapType.FROM, order, model::exit);
      case UPDATE_TO ->
          construct(
              step,
              Target.Kind.UPDATE,
              MapType.TO,
              order,
              items -> items.stream().filter(Item::moves).forEach(model::toDevice));
      case UPDATE_FROM ->
          construct(
              step,
              Target.Kind.UPDATE,
              MapType.FROM,
              order,
              items -> items.stream().filter(Item::moves).forEach(model::toHost));
    }
  }

  private void construct(
      Step step, Target.Kind directive, long motion, Random order, Consumer<List<Item>> rule) {
    List<Bench.Entry> entries = new ArrayList<>();
    for (Item item : step.items()) {
      long type =
          (item.moves() ? motion : 0)
              | (item.always() ? MapType.ALWAYS : 0)
              | (item.present() ? MapType.PRESENT : 0)
              | (item.close() ? MapType.CLOSE : 0)
              | (item.hold() ? MapType.HOLD : 0)
              | (item.delete() && step.kind() == Kind.EXIT ? MapType.DELETE : 0);
      entries.add(new Bench.Entry(address(item.first()), 8L * item.length(), type));
      if (item.pointer() >= 0) {
        writeHost(item.pointer(), address(item.first()));
        entries.add(
            new Bench.Entry(address(item.pointer()), address(item.first()), 8, MapType.ATTACH));
      }
    }
    Collections.shuffle(entries, order);
    if (model.refuses(step)) {
      assertThrows(OffloadException.class, () -> bench.run(directive, entries));
    } else {
      bench.run(directive, entries);
      rule.accept(step.items());
    }
  }

  private void compare() {
    for (int word = 0; word < Model.WORDS; word++) {
      long address = address(word);
      assertEquals(
          model.blocks[word] != null,
          bench.deviceAddress(address) != 0,
          "presence of word " + word);
      assertEquals(
          model.blocks[word] != null && !model.isCopied(word),
          bench.deviceAddress(address) == address,
          "word " + word + " in place");
      if (model.host[word] != null) {
        assertEquals(model.host[word], NativeMemory.getLong(address), "host word " + word);
      }
      if (model.device[word] instanceof Long value) {
        assertEquals(value, bench.deviceWord(address), "device word " + word);
      } else if (model.device[word] instanceof Model.Attached(int target, Model.Block block)
          && model.blocks[target] == block) {
        assertEquals(
            bench.deviceAddress(address(target)), bench.deviceWord(address), "pointer " + word);
      }
    }
  }

  private void writeHost(int word, long value) {
    model.host[word] = value;
    NativeMemory.putLong(address(word), value);
  }

  private void writeDevice(int word) {
    if (model.isCopied(word) && !(model.device[word] instanceof Model.Attached)) {
      model.device[word] = ++nextValue;
      bench.onDevice(address(word)).set(ValueLayout.JAVA_LONG_UNALIGNED, 0, nextValue);
    }
  }

  private long address(int word) {
    return memory + 8L * word;
  }
}
