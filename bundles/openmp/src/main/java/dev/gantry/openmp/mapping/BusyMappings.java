package dev.gantry.openmp.mapping;

import dev.gantry.core.queue.Checkpoint;
import org.jspecify.annotations.Nullable;

/** Finds the mappings whose copies are under way outside the lock. Use it under that lock. */
final class BusyMappings {
  private final MappingTable table;

  /** What the latest look at a busy mapping has found it to wait for, if that can be asked. */
  private @Nullable Checkpoint awaited;

  BusyMappings(MappingTable table) {
    this.table = table;
  }

  @Nullable Checkpoint takeAwaited() {
    Checkpoint arrival = awaited;
    awaited = null;
    return arrival;
  }

  boolean isAnyNeededBy(MapList entries) {
    for (int position = 0; position < entries.count(); position++) {
      MapList.Entry entry = entries.get(position);
      if (entry.role == MapList.Role.NONE) {
        continue;
      }
      boolean ranged =
          entry.sizeBytes > 0
              && !entry.has(MapType.ATTACH | MapType.NON_CONTIGUOUS | MapType.LITERAL);
      Mapping matched =
          ranged
              ? null
              : table.matching(
                  entry.has(MapType.NON_CONTIGUOUS) ? entry.objectBase() : entry.begin);
      if ((ranged ? isAnyIn(entry.begin, entry.end()) : matched != null && isBusy(matched))
          || (entry.has(MapType.ATTACH | MapType.POINTER_AND_OBJECT)
              && isAnyIn(entry.base, entry.base))) {
        return true;
      }
    }
    return false;
  }

  /** A tool's callback may ask about the very mapping that it is being shown. */
  boolean isShownByThisThread(long begin, long end) {
    Mapping mapping = table.containing(begin, end);
    return mapping != null && Thread.currentThread().equals(mapping.shownBy);
  }

  boolean isAnyIn(long begin, long end) {
    Mapping mapping = table.overlapping(begin, end);
    while (mapping != null && !isBusy(mapping)) {
      mapping = table.overlappingBefore(mapping, begin);
    }
    return mapping != null;
  }

  private boolean isBusy(Mapping mapping) {
    if (mapping.isArriving()) {
      awaited = mapping.arrival;
      return true;
    }
    return mapping.is(Mapping.BUSY);
  }
}
