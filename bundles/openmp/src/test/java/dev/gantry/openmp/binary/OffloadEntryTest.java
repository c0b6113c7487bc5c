package dev.gantry.openmp.binary;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.gantry.OffloadException;
import java.lang.foreign.Arena;
import org.junit.jupiter.api.Test;

class OffloadEntryTest {
  @Test
  void aTableBeyondTheLimitIsRefusedUnread() {
    try (Arena arena = Arena.ofConfined()) {
      long begin = arena.allocate(56, 8).address();
      long end = begin + 56L * ((1 << 22) + 1);
      assertEquals(
          "it has 4194305 offload entries, and the limit is 4194304",
          assertThrows(OffloadException.class, () -> OffloadEntry.readTable(begin, end))
              .getMessage());
    }
  }
}
