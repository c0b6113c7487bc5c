package dev.gantry.openmp.mapping;

import org.jspecify.annotations.Nullable;

/**
 * Decides which of a construct's new mappings get a copy, where the device shares the host's
 * memory. They all start in place, and have no storage yet.
 *
 * <p>{@code close} is a hint. It is taken unless kernels would still reach the original, through an
 * older mapping or through a pointer that is in place.
 */
final class InPlace {
  private final MappingTable table;

  InPlace(MappingTable table) {
    this.table = table;
  }

  void settle(Construct construct) {
    MapList entries = construct.entries;
    for (int position = 0; position < entries.count(); position++) {
      if (entries.get(position).spread) {
        fillGaps(construct, entries.get(position));
      }
    }
    for (int position = 0; position < entries.count(); position++) {
      weigh(entries.get(position));
    }
    // One change can call for another, along a chain of pointers.
    boolean changed = entries.hasAny(MapType.ATTACH | MapType.POINTER_AND_OBJECT);
    while (changed) {
      changed = false;
      for (int position = 0; position < entries.count(); position++) {
        changed |= reconcile(entries.get(position));
      }
    }
  }

  /** Maps the parts of a spread entry that nothing maps yet, and keeps all its parts in place. */
  private void fillGaps(Construct construct, MapList.Entry entry) {
    for (long end = entry.end(); end > entry.begin; ) {
      Mapping piece = table.overlapping(entry.begin, end);
      if (piece == null || piece.hostEnd < end) {
        long begin = piece == null ? entry.begin : piece.hostEnd;
        int flags = Mapping.NEW | Mapping.IN_PLACE;
        piece = table.add(begin, begin, end, entry.name, construct.location, flags);
      }
      construct.touch(piece);
      piece.flags |= Mapping.SETTLED;
      end = piece.hostBegin;
    }
  }

  /** Only an entry for the whole of a mapping speaks for it, so members follow their structure. */
  private void weigh(MapList.Entry entry) {
    Mapping mapping = entry.mapping;
    if (mapping == null || !isOpen(mapping) || mapping.sizeBytes() != entry.sizeBytes) {
      return;
    }
    mapping.flags |= entry.has(MapType.TO) ? Mapping.SENT : 0;
    if (entry.has(MapType.CLOSE) && mapping.is(Mapping.IN_PLACE)) {
      table.toggleInPlace(mapping);
    }
  }

  /**
   * The host's own pointer cannot be attached to a copy. So the pointee stays in place, or if it is
   * too late for that, the pointer gets a copy too. Returns whether a mapping has changed.
   */
  private boolean reconcile(MapList.Entry entry) {
    Mapping holder = holderOf(entry);
    if (holder == null || !holder.is(Mapping.IN_PLACE | Mapping.REFERENCE)) {
      return false;
    }
    Mapping pointee = table.overlapping(entry.begin, entry.begin);
    if (pointee == null || pointee.is(Mapping.NO_COPY)) {
      return false;
    }
    if (isOpen(pointee)) {
      table.toggleInPlace(pointee);
      return true;
    }
    if (isOpen(holder) && holder.is(Mapping.SENT)) {
      table.toggleInPlace(holder);
      holder.flags |= Mapping.SETTLED;
      return true;
    }
    return false;
  }

  private @Nullable Mapping holderOf(MapList.Entry entry) {
    return entry.has(MapType.ATTACH | MapType.POINTER_AND_OBJECT) && !entry.has(MapType.PRIVATE)
        ? table.overlapping(entry.base, entry.base)
        : null;
  }

  private static boolean isOpen(Mapping mapping) {
    return mapping.is(Mapping.NEW) && !mapping.is(Mapping.SETTLED);
  }
}
