package dev.gantry.openmp.mapping;

import dev.gantry.core.transfer.Transfers;

/**
 * Leaves a construct as a whole: all counts fall before any copy is decided, so {@code from} is
 * honoured whichever entry takes the count to zero.
 */
final class Leaving {
  private final MappingTable table;
  private final MappingMessages messages;
  private final ProgramTraits program;

  Leaving(MappingTable table, MappingMessages messages, ProgramTraits program) {
    this.table = table;
    this.messages = messages;
    this.program = program;
  }

  /** Finds the mappings of a construct that was not entered by this call. */
  void find(Construct construct) {
    for (int position = 0; position < construct.entries.count(); position++) {
      MapList.Entry entry = construct.entries.get(position);
      if (entry.role != MapList.Role.MAP) {
        continue;
      }
      messages.requirePossibleSize(construct, entry);
      Mapping mapping = table.overlapping(entry.begin, entry.end());
      if (mapping != null
          && mapping.is(Mapping.IN_PLACE)
          && !mapping.contains(entry.begin, entry.end())) {
        mapping = table.overlappingCopy(entry.begin, entry.end());
        entry.spread = mapping == null;
      }
      if (mapping != null
          && (mapping.contains(entry.begin, entry.end()) || entry.has(MapType.IMPLICIT))) {
        entry.mapping = mapping;
        mapping.readAheadBy = null;
      } else if (entry.has(MapType.PRESENT) && !program.requiresSharedMemory()) {
        throw messages.notPresent(construct, entry, entry.begin, entry.sizeBytes);
      } else if (mapping != null && entry.has(MapType.FROM | MapType.DELETE)) {
        messages.ignoredOverlap(construct, entry, entry.begin, entry.sizeBytes, mapping);
      }
    }
  }

  void plan(Construct construct) {
    MapList entries = construct.entries;
    for (int position = 0; position < entries.count(); position++) {
      MapList.Entry entry = entries.get(position);
      Mapping mapping = entry.mapping;
      if (mapping != null && !mapping.isStillOf(entry)) {
        entry.mapping = mapping = table.containing(entry.begin, entry.end());
      }
      if (mapping != null) {
        release(construct, entry, mapping);
        construct.noteItem(entry, mapping, entry.begin, entry.end());
      } else if (entry.spread) {
        releasePieces(construct, entry);
      }
      if (table.pointerOnlyCount > 0
          && entry.role == MapList.Role.MAP
          && entry.has(MapType.POINTER_AND_OBJECT)) {
        releasePointer(construct, entry);
      }
    }
    for (int position = 0; position < entries.count(); position++) {
      MapList.Entry entry = entries.get(position);
      Mapping mapping = entry.mapping;
      if (mapping != null
          && entry.has(MapType.FROM)
          && entry.sizeBytes > 0
          && !mapping.is(Mapping.NO_COPY)
          && (mapping.isUnreferenced() || entry.has(MapType.ALWAYS))) {
        int first = construct.toHost.count();
        table.attachments.plan(
            construct,
            construct.toHost,
            entry.name,
            mapping,
            Math.max(entry.begin, mapping.hostBegin),
            Math.min(entry.end(), mapping.hostEnd));
        if (construct.equals(mapping.readAheadBy) && entry.readAhead != 0) {
          construct.toHost.takeFromHost(first, entry.readAhead - entry.begin);
        }
        messages.copied(construct, entry, mapping, Transfers.Direction.TO_HOST);
      }
    }
  }

  private void release(Construct construct, MapList.Entry entry, Mapping mapping) {
    construct.touch(mapping);
    if (mapping.readAheadBy != null && !construct.equals(mapping.readAheadBy)) {
      mapping.readAheadBy = null;
    }
    if (entry.has(MapType.HOLD)) {
      mapping.holdCount -= mapping.is(Mapping.COUNTED_HOLD) || mapping.holdCount == 0 ? 0 : 1;
      mapping.flags |= Mapping.COUNTED_HOLD;
    } else if (entry.has(MapType.DELETE)) {
      mapping.count = 0;
      table.pointerOnlyCount -= mapping.pointerCount == 0 ? 0 : 1;
      mapping.pointerCount = 0;
    } else {
      mapping.count -= mapping.is(Mapping.COUNTED) || mapping.count == 0 ? 0 : 1;
      mapping.flags |= Mapping.COUNTED;
    }
  }

  private void releasePieces(Construct construct, MapList.Entry entry) {
    for (Mapping piece = table.overlapping(entry.begin, entry.end());
        piece != null;
        piece = table.overlappingBefore(piece, entry.begin)) {
      if (piece.is(Mapping.IN_PLACE)) {
        release(construct, entry, piece);
      }
    }
  }

  private void releasePointer(Construct construct, MapList.Entry entry) {
    Mapping holder = table.containing(entry.base, entry.base + Long.BYTES);
    if (holder != null && holder.pointerCount > 0 && !holder.is(Mapping.COUNTED_POINTER)) {
      construct.touch(holder);
      holder.flags |= Mapping.COUNTED_POINTER;
      table.pointerOnlyCount -= --holder.pointerCount == 0 ? 1 : 0;
    }
  }
}
