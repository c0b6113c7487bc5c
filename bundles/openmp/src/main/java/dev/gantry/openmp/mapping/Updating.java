package dev.gantry.openmp.mapping;

import dev.gantry.core.transfer.Transfers;
import org.jspecify.annotations.Nullable;

/** Plans the copies of {@code target update}. */
final class Updating {
  private static final int MAX_PIECES = 1 << 14;

  private final MappingTable table;
  private final MappingMessages messages;
  private final ProgramTraits program;

  Updating(MappingTable table, MappingMessages messages, ProgramTraits program) {
    this.table = table;
    this.messages = messages;
    this.program = program;
  }

  /**
   * Plans the entries from one on, and returns the position of the first that is not finished. A
   * section with very many pieces is planned in parts, and goes on if its position is given again.
   */
  int plan(Construct construct, int first, boolean goesOn) {
    for (int position = first; position < construct.entries.count(); position++) {
      MapList.Entry entry = construct.entries.get(position);
      if (entry.role != MapList.Role.MAP) {
        continue;
      }
      if (entry.has(MapType.NON_CONTIGUOUS)) {
        if (!planSection(construct, entry, goesOn && position == first)) {
          return position;
        }
      } else {
        messages.requirePossibleSize(construct, entry);
        Mapping mapping = planRange(construct, entry, entry.begin, entry.sizeBytes);
        if (mapping != null) {
          report(construct, entry, mapping);
        }
      }
    }
    return construct.entries.count();
  }

  /** Returns false if pieces are left. */
  private boolean planSection(Construct construct, MapList.Entry entry, boolean goesOn) {
    StridedSection section = construct.section;
    if (!goesOn && !section.read(entry, construct.entries, table, program.hasBoundsInBytes())) {
      return true;
    }
    for (int pieces = 0; pieces < MAX_PIECES; pieces++) {
      if (planRange(construct, entry, section.pieceBegin(), section.pieceBytes()) == null) {
        return true;
      }
      if (!section.advance()) {
        messages.copiedSection(construct, entry, section);
        return true;
      }
    }
    return false;
  }

  /** Storage that is not present is left alone, unless {@code present} demands it. */
  private @Nullable Mapping planRange(
      Construct construct, MapList.Entry entry, long begin, long sizeBytes) {
    long end = begin + sizeBytes;
    Mapping mapping = table.overlapping(begin, end);
    if (mapping == null || !mapping.contains(begin, end)) {
      if (entry.has(MapType.PRESENT) && !program.requiresSharedMemory()) {
        throw messages.notPresent(construct, entry, begin, sizeBytes);
      }
      Mapping copy = mapping == null ? null : table.overlappingCopy(begin, end);
      if (copy != null && entry.has(MapType.TO | MapType.FROM)) {
        messages.ignoredOverlap(construct, entry, begin, sizeBytes, copy);
      }
      return null;
    }
    if (mapping.is(Mapping.NO_COPY)) {
      return null;
    }
    mapping.readAheadBy = null;
    construct.noteItem(entry, mapping, begin, end);
    if (sizeBytes > 0 && entry.has(MapType.TO)) {
      table.attachments.plan(construct, construct.toDevice, entry.name, mapping, begin, end);
    }
    if (sizeBytes > 0 && entry.has(MapType.FROM)) {
      table.attachments.plan(construct, construct.toHost, entry.name, mapping, begin, end);
    }
    // An update does not make the mapping busy: kernels may go on using its other parts.
    mapping.flags &= ~Mapping.COPYING;
    return mapping;
  }

  private void report(Construct construct, MapList.Entry entry, Mapping mapping) {
    if (entry.has(MapType.TO)) {
      messages.copied(construct, entry, mapping, Transfers.Direction.TO_DEVICE);
    }
    if (entry.has(MapType.FROM)) {
      messages.copied(construct, entry, mapping, Transfers.Direction.TO_HOST);
    }
  }
}
