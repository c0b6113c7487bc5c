package dev.gantry.openmp.replay;

import dev.gantry.openmp.mapping.MapType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** Makes for a recording what a compiler would have put into a program. */
public final class CompilerRecords {
  /** An entry's version and kind, 1 and OpenMP's, as the low half of a word. */
  private static final long OPENMP_ENTRY = 0x10001;

  private static final int ENTRY_WORDS = 7;

  private CompilerRecords() {}

  /**
   * Returns a binary's descriptor. The kernel stands at its name's address, and each variable at
   * that of what it held before the launch.
   */
  public static long descriptor(Recording recording, long kernelName, Arena arena) {
    List<long[]> entries = new ArrayList<>();
    entries.add(new long[] {0, OPENMP_ENTRY, kernelName, kernelName, 0, 0, 0});
    for (Recording.Block block : recording.blocks()) {
      if (!block.symbol().isEmpty()) {
        long name = arena.allocateFrom(block.symbol()).address();
        entries.add(
            new long[] {0, OPENMP_ENTRY, block.before().address(), name, block.sizeBytes(), 0, 0});
      }
    }
    long begin = words(arena, entries.stream().flatMapToLong(LongStream::of).toArray());
    long end = begin + (long) entries.size() * ENTRY_WORDS * Long.BYTES;
    MemorySegment image = recording.image();
    return words(
        arena,
        1,
        words(arena, image.address(), image.address() + image.byteSize(), begin, end),
        begin,
        end);
  }

  /** Returns kernel arguments that pass each word as it is, and map nothing. */
  public static long kernelArguments(
      int version, long[] arguments, List<Long> shape, long tripCount, Arena arena) {
    long[] types = new long[arguments.length];
    Arrays.fill(types, MapType.LITERAL | MapType.KERNEL_PARAMETER);
    long values = words(arena, arguments);
    return words(
        arena,
        pair(version, arguments.length),
        values,
        values,
        words(arena, new long[arguments.length]),
        words(arena, types),
        0,
        0,
        tripCount,
        0,
        pair(shape.get(0), shape.get(1)),
        pair(shape.get(2), shape.get(3)),
        pair(shape.get(4), shape.get(5)),
        shape.get(6));
  }

  private static long pair(long low, long high) {
    return high << Integer.SIZE | (low & 0xFFFF_FFFFL);
  }

  private static long words(Arena arena, long... words) {
    return arena.allocateFrom(ValueLayout.JAVA_LONG, words).address();
  }
}
