package dev.gantry.openmp;

import dev.gantry.openmp.mapping.MapList;
import dev.gantry.openmp.mapping.MapType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * Describes the directive that ends the mappings of a region whose kernel never returned. It copies
 * nothing back, since the region's variables may have gone with their stack frames.
 */
final class ExitWithoutCopies {
  private static final long DROPPED = MapType.TO | MapType.FROM | MapType.PRESENT;

  private ExitWithoutCopies() {}

  /** Returns the address of the arguments that {@link MapList#read} takes. */
  static long of(MapList entries, Arena arena) {
    return arena
        .allocateFrom(
            ValueLayout.JAVA_LONG,
            (long) entries.count() << Integer.SIZE,
            column(entries, MapList.Entry::base, arena).address(),
            column(entries, MapList.Entry::begin, arena).address(),
            column(entries, MapList.Entry::sizeBytes, arena).address(),
            column(entries, entry -> entry.type() & ~DROPPED, arena).address(),
            column(entries, MapList.Entry::name, arena).address(),
            0)
        .address();
  }

  private static MemorySegment column(
      MapList entries, ToLongFunction<MapList.Entry> field, Arena arena) {
    return arena.allocateFrom(
        ValueLayout.JAVA_LONG,
        IntStream.range(0, entries.count()).mapToObj(entries::get).mapToLong(field).toArray());
  }
}
