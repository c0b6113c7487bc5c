package dev.gantry.itests.fuzz;

import dev.gantry.OffloadException;
import dev.gantry.openmp.binary.Binaries;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.Optional;

/**
 * Tables of offload entries. Their names are the program's own pointers, so those are kept valid.
 */
public final class EntriesFuzzer {
  private static final long NAME = Arena.global().allocateFrom("name").address();

  private EntriesFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment table =
          arena.allocate(input.length, Long.BYTES).copyFrom(MemorySegment.ofArray(input));
      long[] words =
          Arrays.copyOf(
              table.asSlice(0, input.length & -Long.BYTES).toArray(ValueLayout.JAVA_LONG),
              Math.max(4, input.length / Long.BYTES));
      boolean ofReplay = words[0] == 0xFFFF_FFFFL && words[1] == 0;
      boolean old = !ofReplay && (words[0] != 0 || (words[2] == 0 && (int) words[3] == 0x10));
      for (int word = old ? 1 : 3; word < input.length / Long.BYTES; word += old ? 4 : 7) {
        table.setAtIndex(ValueLayout.JAVA_LONG, word, words[word] == 0 ? 0 : NAME);
      }
      MemorySegment descriptor =
          arena.allocateFrom(
              ValueLayout.JAVA_LONG, 0, 0, table.address(), table.address() + input.length);
      new Binaries()
          .register(descriptor.address(), "fuzzed", true, _ -> Optional.empty())
          .hasKernel(NAME);
    } catch (OffloadException refused) {
      // That is an answer.
    }
  }
}
