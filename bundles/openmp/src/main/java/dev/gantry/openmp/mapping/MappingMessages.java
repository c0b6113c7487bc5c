package dev.gantry.openmp.mapping;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.memory.SizeClasses;
import dev.gantry.core.observe.Log;
import dev.gantry.core.observe.Topic;
import dev.gantry.core.transfer.Transfers;

/** Everything that a data environment says: its errors, its warnings and its optional trace. */
final class MappingMessages {
  private static final int MAX_WARNINGS = 10;

  private final Log log;
  private final int deviceNumber;
  private int warnings;

  MappingMessages(Log log, int deviceNumber) {
    this.log = log;
    this.deviceNumber = deviceNumber;
  }

  void requirePossibleSize(Construct construct, MapList.Entry entry) {
    if (entry.sizeBytes < 0
        || entry.sizeBytes > SizeClasses.MAX_BYTES
        || entry.end() < entry.begin) {
      throw error(
          ErrorCode.INVALID_SIZE,
          construct,
          entry.name,
          "cannot map " + item(entry) + ": the size is impossible");
    }
  }

  OffloadException nullPointer(Construct construct, MapList.Entry entry) {
    return error(
        ErrorCode.INVALID_NULL_POINTER,
        construct,
        entry.name,
        "cannot map " + item(entry) + ": the pointer is null");
  }

  OffloadException notPresent(
      Construct construct, MapList.Entry entry, long begin, long sizeBytes) {
    return error(
        ErrorCode.NOT_FOUND,
        construct,
        entry.name,
        SourceText.item(entry.name, begin, sizeBytes)
            + " has the 'present' modifier, but was not mapped before this construct");
  }

  OffloadException extension(
      Construct construct, MapList.Entry entry, long begin, long sizeBytes, Mapping older) {
    return error(
        ErrorCode.INVALID_ARGUMENT,
        construct,
        entry.name,
        "cannot map "
            + SourceText.item(entry.name, begin, sizeBytes)
            + ": it reaches beyond "
            + origin(older)
            + ", and a mapping cannot grow");
  }

  OffloadException noStorage(Construct construct, Mapping mapping, OffloadException cause) {
    return error(
        cause.code(),
        construct,
        mapping.name,
        "cannot map " + item(mapping) + ": " + cause.getMessage());
  }

  OffloadException conflict(String action, long begin, long sizeBytes, Mapping existing) {
    return new OffloadException(
        ErrorCode.INVALID_ARGUMENT,
        "cannot "
            + action
            + " "
            + SourceText.item(0, begin, sizeBytes)
            + ": in the way is "
            + origin(existing));
  }

  void ignoredOverlap(
      Construct construct, MapList.Entry entry, long begin, long sizeBytes, Mapping mapping) {
    if (warnings < MAX_WARNINGS) {
      log.warning(
          prefix(construct)
              + "ignoring "
              + SourceText.item(entry.name, begin, sizeBytes)
              + ": it reaches beyond "
              + origin(mapping)
              + (++warnings == MAX_WARNINGS ? "; no more of these will be reported" : ""));
    }
  }

  void copied(
      Construct construct, MapList.Entry entry, Mapping mapping, Transfers.Direction direction) {
    if (log.shows(Topic.DATA_TRANSFER)) {
      log.trace(
          Topic.DATA_TRANSFER,
          prefix(construct)
              + "copying "
              + item(entry)
              + (direction == Transfers.Direction.TO_DEVICE ? " to" : " from")
              + " the device at "
              + Log.hex(mapping.toDevice(entry.begin)));
    }
  }

  void copiedSection(Construct construct, MapList.Entry entry, StridedSection section) {
    if (log.shows(Topic.DATA_TRANSFER)) {
      log.trace(
          Topic.DATA_TRANSFER,
          prefix(construct)
              + "copying "
              + SourceText.item(
                  entry.name, section.pieceBegin(), section.pieceCount() * section.pieceBytes())
              + (entry.has(MapType.TO) ? " to" : " from")
              + " the device in "
              + section.pieceCount()
              + " pieces");
    }
  }

  void unmatched(MapList.Entry entry) {
    if (log.shows(Topic.EMPTY_MAPPING)) {
      log.trace(
          Topic.EMPTY_MAPPING,
          SourceText.prefix(0, deviceNumber)
              + item(entry)
              + " has no storage on the device, and keeps its host address");
    }
  }

  boolean areWanted() {
    return log.showsAnything();
  }

  /** Traces a construct whose counts have changed, before its marks are cleared. */
  void counted(Construct construct, String action) {
    if (areWanted()) {
      traceCounts(construct, action);
    }
  }

  void tableIfWanted(Construct construct, MappingTable table) {
    if (log.shows(Topic.DUMP_TABLE)) {
      log.trace(Topic.DUMP_TABLE, table(construct.location, table));
    }
  }

  String table(long location, MappingTable table) {
    StringBuilder text =
        new StringBuilder(SourceText.prefix(location, deviceNumber))
            .append(table.size())
            .append(" mappings");
    for (Mapping mapping : table.all()) {
      text.append("\n  ").append(origin(mapping)).append(", ").append(state(mapping));
    }
    return text.toString();
  }

  private void traceCounts(Construct construct, String action) {
    if (log.shows(Topic.MAPPING)) {
      StringBuilder text =
          new StringBuilder(
              prefix(construct) + action + " " + construct.entries.count() + " entries");
      for (int position = 0;
          log.showsDetail(Topic.MAPPING) && position < construct.entries.count();
          position++) {
        MapList.Entry entry = construct.entries.get(position);
        text.append("\n  ")
            .append(item(entry))
            .append(", base ")
            .append(Log.hex(entry.base))
            .append(", type ")
            .append(Log.hex(entry.type));
      }
      log.trace(Topic.MAPPING, text.toString());
    }
    for (int position = 0; position < construct.touchedCount(); position++) {
      Mapping mapping = construct.touched(position);
      String change =
          mapping.is(Mapping.NEW) ? "mapped " : mapping.isUnreferenced() ? "unmapped " : "";
      Topic topic = change.isEmpty() ? Topic.MAPPING_EXISTS : Topic.MAPPING_CHANGED;
      if (mapping.is(Mapping.LIVE) && log.shows(topic)) {
        log.trace(
            topic,
            prefix(construct)
                + (change.isEmpty() ? "found " : change)
                + item(mapping)
                + ", "
                + state(mapping));
      }
    }
  }

  private OffloadException error(ErrorCode code, Construct construct, long name, String text) {
    String advice =
        SourceText.variable(name).isEmpty() ? "; compile with -g to see names and lines" : "";
    return new OffloadException(code, prefix(construct) + text + advice);
  }

  private String prefix(Construct construct) {
    return SourceText.prefix(construct.location, deviceNumber);
  }

  private static String item(MapList.Entry entry) {
    return SourceText.item(entry.name, entry.begin, entry.sizeBytes);
  }

  private static String item(Mapping mapping) {
    return SourceText.item(mapping.name, mapping.hostBegin, mapping.sizeBytes());
  }

  private static String origin(Mapping mapping) {
    String kind =
        mapping.is(Mapping.GLOBAL)
            ? mapping.is(Mapping.FUNCTION)
                ? "the indirect function of "
                : "the declare target variable of "
            : mapping.is(Mapping.ASSOCIATED) ? "the association of " : "the mapping of ";
    return kind
        + item(mapping)
        + SourceText.position(mapping.location).map(position -> " made at " + position).orElse("");
  }

  private static String state(Mapping mapping) {
    String count =
        mapping.is(Mapping.GLOBAL | Mapping.ASSOCIATED)
            ? "infinite"
            : Long.toString(mapping.count + mapping.pointerCount);
    return (mapping.is(Mapping.IN_PLACE)
            ? "in place"
            : "on the device at " + Log.hex(mapping.deviceBegin))
        + ", count "
        + count
        + (mapping.holdCount > 0 ? ", held " + mapping.holdCount : "");
  }
}
