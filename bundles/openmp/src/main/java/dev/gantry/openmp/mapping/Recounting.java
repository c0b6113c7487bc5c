package dev.gantry.openmp.mapping;

/**
 * Enters or leaves a construct that changes nothing but counts, as most regions inside {@code
 * target data} do. For any other it returns false, and has changed no mapping.
 */
final class Recounting {
  private static final long DO_MORE =
      MapType.ALWAYS | MapType.HOLD | MapType.DELETE | MapType.POINTER_AND_OBJECT;

  private final MappingTable table;
  private final boolean attachesAlways;

  Recounting(MappingTable table, boolean attachesAlways) {
    this.table = table;
    this.attachesAlways = attachesAlways;
  }

  boolean enter(MapList entries) {
    if (entries.hasAny(attachesAlways ? DO_MORE | MapType.ATTACH : DO_MORE)) {
      return false;
    }
    for (int position = 0; position < entries.count(); position++) {
      MapList.Entry entry = entries.get(position);
      if (entry.role == MapList.Role.LOOK_UP || (entry.role == MapList.Role.MAP && !find(entry))) {
        return false;
      }
    }
    count(entries, 1);
    return true;
  }

  boolean leave(MapList entries) {
    if (entries.hasAny(DO_MORE)) {
      return false;
    }
    for (int position = 0; position < entries.count(); position++) {
      MapList.Entry entry = entries.get(position);
      Mapping mapping = entry.mapping;
      if (mapping == null
          ? entry.spread
          : !(mapping.outlivesOneRelease() && mapping.isStillOf(entry))) {
        return false;
      }
    }
    count(entries, -1);
    return true;
  }

  private boolean find(MapList.Entry entry) {
    Mapping mapping = entry.end() < entry.begin ? null : table.containing(entry.begin, entry.end());
    if (mapping == null) {
      return false;
    }
    entry.mapping = mapping;
    entry.deviceBase = mapping.toDevice(entry.base);
    return true;
  }

  /** A construct counts once, however many of its entries reach the storage. */
  private static void count(MapList entries, int step) {
    for (int position = 0; position < entries.count(); position++) {
      Mapping mapping = entries.get(position).mapping;
      if (mapping != null && !mapping.is(Mapping.COUNTED)) {
        mapping.flags |= Mapping.COUNTED;
        mapping.count += step;
        mapping.readAheadBy = null;
      }
    }
    for (int position = 0; position < entries.count(); position++) {
      Mapping mapping = entries.get(position).mapping;
      if (mapping != null) {
        mapping.flags &= ~Mapping.COUNTED;
      }
    }
  }
}
