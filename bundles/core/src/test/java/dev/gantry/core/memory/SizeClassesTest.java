package dev.gantry.core.memory;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SizeClassesTest {
  @Test
  void aBlockFitsItsRequestIsAlignedAndHasAListOfItsOwn() {
    Map<Integer, Long> sizeByIndex = new HashMap<>();
    for (long size = 1; size < SizeClasses.MAX_BYTES; size += 1 + size / 97) {
      for (long alignment = 1; alignment <= SizeClasses.MAX_ALIGNMENT; alignment *= 2) {
        long block = SizeClasses.blockBytes(size, alignment);
        assertTrue(
            block >= size && block <= 1.5 * (size + Math.max(alignment, 16)),
            size + " got " + block);
        assertEquals(0, block % alignment);
        if (block > SizeClasses.MAX_CLASSED_BYTES) {
          assertTrue(block - size < 2 << 20, size + " got " + block);
        } else {
          assertEquals(block, sizeByIndex.computeIfAbsent(SizeClasses.index(block), _ -> block));
        }
      }
    }
  }
}
