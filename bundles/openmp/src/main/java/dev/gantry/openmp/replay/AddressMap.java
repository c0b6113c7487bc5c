package dev.gantry.openmp.replay;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the block that a word points to. Memory has no types here, so any aligned word with such a
 * value counts as a pointer.
 */
public final class AddressMap<T> {
  private record Entry<T>(long end, T block) {}

  private final NavigableMap<Long, Entry<T>> byAddress = new TreeMap<>();
  private final Map<Long, T> byBase = new HashMap<>();
  private long lowest = Long.MAX_VALUE;
  private long highest = Long.MIN_VALUE;

  public void add(long address, long base, long sizeBytes, T block) {
    byAddress.put(address, new Entry<>(address + sizeBytes, block));
    if (base != address) {
      byBase.put(base, block);
    }
    lowest = Math.min(lowest, Math.min(address, base));
    highest = Math.max(highest, Math.max(address + sizeBytes, base));
  }

  /** A pointer may also be a block's base, or its end. */
  public @Nullable T targetOf(long word) {
    if (word < lowest || word > highest) {
      return null;
    }
    Map.Entry<Long, Entry<T>> below = byAddress.floorEntry(word);
    T based = below != null && below.getKey() == word ? null : byBase.get(word);
    return based == null && below != null && word <= below.getValue().end
        ? below.getValue().block
        : based;
  }

  /** Shows each pointer in what a block at an address holds, with its offset. */
  public void forEachPointer(long address, MemorySegment content, ObjLongConsumer<T> visitor) {
    for (long at = -address & (Long.BYTES - 1);
        at + Long.BYTES <= content.byteSize();
        at += Long.BYTES) {
      T target = targetOf(content.get(ValueLayout.JAVA_LONG_UNALIGNED, at));
      if (target != null) {
        visitor.accept(target, at);
      }
    }
  }
}
