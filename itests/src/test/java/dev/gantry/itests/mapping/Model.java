package dev.gantry.itests.mapping;

import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The specification's mapping rules, word by word and with no thought for speed. It shares no code
 * with the runtime. Every word knows its block of corresponding storage, if it has one.
 */
final class Model {
  enum Kind {
    ENTER,
    EXIT,
    UPDATE_TO,
    UPDATE_FROM,
    HOST_WRITE,
    DEVICE_WRITE
  }

  /** A list item of words. If {@code pointer} is not -1, that word is its base pointer. */
  record Item(
      int first,
      int length,
      boolean moves,
      boolean always,
      boolean present,
      boolean delete,
      boolean hold,
      boolean close,
      int pointer) {
    IntStream words() {
      return IntStream.range(first, first + length);
    }
  }

  record Step(Kind kind, List<Item> items) {}

  /** What a device word holds when it is attached to a word. */
  record Attached(int target, Block block) {}

  /** One piece of corresponding storage. */
  static final class Block {
    int count;
    int holds;
    boolean inPlace;
  }

  static final int WORDS = 24;

  /** Null where a value came from uninitialised device memory. */
  final Long[] host = new Long[WORDS];

  /** A {@code Long}, an {@link Attached}, or null for uninitialised. */
  final Object[] device = new Object[WORDS];

  final Block[] blocks = new Block[WORDS];

  private final boolean sharedMemory;

  Model(boolean sharedMemory) {
    this.sharedMemory = sharedMemory;
  }

  /** Tells whether the construct is an error, after which nothing has changed. */
  boolean refuses(Step step) {
    return step.items.stream()
        .anyMatch(
            item ->
                !isPresent(item)
                    && (needsPresence(step, item)
                        || (step.kind == Kind.ENTER && isPartlyCopied(item))));
  }

  boolean isPartlyCopied(Item item) {
    return !isPresent(item) && item.words().anyMatch(this::isCopied);
  }

  /** Tells whether an item overlaps storage that is in place, without lying in one block. */
  boolean isSpread(Item item) {
    return !isPresent(item)
        && !isPartlyCopied(item)
        && item.words().anyMatch(word -> blocks[word] != null);
  }

  boolean isCopied(int word) {
    return blocks[word] != null && !blocks[word].inPlace;
  }

  void enter(List<Item> items) {
    Set<Block> created = new HashSet<>();
    List<Item> spread = items.stream().filter(this::isSpread).toList();
    for (Item item : items.stream().filter(item -> !isPresent(item) && !isSpread(item)).toList()) {
      Block block = new Block();
      block.inPlace = sharedMemory;
      created.add(block);
      Set<Block> overlapped =
          item.words()
              .mapToObj(word -> blocks[word])
              .filter(Objects::nonNull)
              .collect(Collectors.toSet());
      IntStream.range(0, WORDS)
          .filter(word -> overlapped.contains(blocks[word]))
          .forEach(word -> blocks[word] = block);
      item.words().forEach(word -> blocks[word] = block);
    }
    for (Item item : items) {
      Block block = blocks[item.first];
      if (item.close
          && created.contains(block)
          && Stream.of(blocks).filter(block::equals).count() == item.length) {
        block.inPlace = false;
      }
    }
    spread.forEach(this::keepInPlace);
    blocksOf(items, false).forEach(block -> block.count++);
    blocksOf(items, true).forEach(block -> block.holds++);
    items.stream()
        .filter(item -> item.moves && (item.always || created.contains(blocks[item.first])))
        .forEach(this::toDevice);
    for (Item item : items) {
      Block holder = item.pointer < 0 ? null : blocks[item.pointer];
      if (holder != null && (created.contains(holder) || created.contains(blocks[item.first]))) {
        device[item.pointer] = new Attached(item.first, blocks[item.first]);
      }
    }
  }

  void exit(List<Item> all) {
    List<Item> items = all.stream().filter(item -> isPresent(item) || isSpread(item)).toList();
    blocksOf(items, false).forEach(block -> block.count = Math.max(0, block.count - 1));
    blocksOf(items, true).forEach(block -> block.holds = Math.max(0, block.holds - 1));
    items.stream()
        .filter(item -> item.delete && !item.hold)
        .flatMap(this::blocksOf)
        .forEach(block -> block.count = 0);
    items.stream()
        .filter(item -> item.moves && (item.always || isDead(item.first)))
        .forEach(this::toHost);
    for (int word : IntStream.range(0, WORDS).filter(this::isDead).toArray()) {
      blocks[word] = null;
      device[word] = null;
    }
  }

  void toDevice(Item item) {
    item.words()
        .filter(word -> isPresent(item) && isCopied(word) && !(device[word] instanceof Attached))
        .forEach(word -> device[word] = host[word]);
  }

  void toHost(Item item) {
    item.words()
        .filter(word -> isPresent(item) && isCopied(word) && !(device[word] instanceof Attached))
        .forEach(word -> host[word] = (Long) device[word]);
  }

  /** Shared memory excuses what is absent, unless a copy of it is asked for. */
  private boolean needsPresence(Step step, Item item) {
    return item.present
        && (!sharedMemory || (step.kind == Kind.ENTER && item.close && !isSpread(item)));
  }

  /** Each run of words that have no block gets one. */
  private void keepInPlace(Item item) {
    Block gap = new Block();
    for (int word : item.words().toArray()) {
      if (blocks[word] == null) {
        blocks[word] = gap;
      } else {
        gap = new Block();
      }
      blocks[word].inPlace = true;
    }
  }

  private boolean isDead(int word) {
    return blocks[word] != null && blocks[word].count + blocks[word].holds == 0;
  }

  private boolean isPresent(Item item) {
    return blocks[item.first] != null
        && item.words().allMatch(word -> blocks[word] == blocks[item.first]);
  }

  private Set<Block> blocksOf(List<Item> items, boolean hold) {
    return items.stream()
        .filter(item -> item.hold == hold)
        .flatMap(this::blocksOf)
        .collect(Collectors.toSet());
  }

  private Stream<Block> blocksOf(Item item) {
    return item.words().mapToObj(word -> blocks[word]).filter(Objects::nonNull);
  }
}
