package dev.gantry.driver.levelzero;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;

/**
 * One of Level Zero's structures, which all start with their type. Offsets are in {@link ZeAbi}.
 */
record Struct(MemorySegment bytes) {
  static Struct of(Arena arena, int sizeBytes, int type) {
    return array(arena, sizeBytes, type, 1).getFirst();
  }

  /** Returns structures that follow each other in memory. */
  static List<Struct> array(Arena arena, int sizeBytes, int type, int count) {
    MemorySegment all = arena.allocate((long) sizeBytes * count, Long.BYTES);
    List<Struct> structs = new ArrayList<>();
    for (long at = 0; at < all.byteSize(); at += sizeBytes) {
      structs.add(
          new Struct(all.asSlice(at, sizeBytes)).withInt(ZeAbi.ze_base_desc_t__stype, type));
    }
    return structs;
  }

  long address() {
    return bytes.address();
  }

  Struct withInt(int offset, int value) {
    bytes.set(ValueLayout.JAVA_INT, offset, value);
    return this;
  }

  Struct withLong(int offset, long value) {
    bytes.set(ValueLayout.JAVA_LONG, offset, value);
    return this;
  }

  long u32(int offset) {
    return Integer.toUnsignedLong(bytes.get(ValueLayout.JAVA_INT, offset));
  }

  long u64(int offset) {
    return bytes.get(ValueLayout.JAVA_LONG, offset);
  }
}
