package dev.gantry.openmp.mapping;

import dev.gantry.core.transfer.Transfers;
import org.jspecify.annotations.Nullable;

/** Plans the copies of {@code target update}. */
final class Updating {
  private final MappingTable table;
  private final MappingMessages messages;
  private final ProgramTraits program;

  Updating(MappingTable table, MappingMessages messages, ProgramTraits program) {
    this.table = table;
    this.messages = messages;
    this.program = program;
  }

  void plan(Construct construct) {
    for (int position = 0; position < construct.entries.count(); position++) {
      MapList.Entry entry = construct.entries.get(position);
      if (entry.role != MapList.Role.MAP) {
        continue;
      }
      if (entry.has(MapType.NON_CONTIGUOUS)) {
        planSection(construct, entry);
      } else {
        messages.requirePossibleSize(construct, entry);
        Mapping mapping = planRange(construct, entry, entry.begin, entry.sizeBytes);
        if (mapping != null) {
          report(construct, entry, mapping);
        }
      }
    }
  }

  private void planSection(Construct construct, MapList.Entry entry) {
    StridedSection section = construct.section;
    if (!section.read(entry, construct.entries, table, program.hasBoundsInBytes())) {
      return;
    }
    Mapping mapping;
    do {
      mapping = planRange(construct, entry, section.pieceBegin(), section.pieceBytes());
    } while (mapping != null && section.advance());
    if (mapping != null) {
      messages.copiedSection(construct, entry, section);
    }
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
