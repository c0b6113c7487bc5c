package dev.gantry.openmp.mapping;

import dev.gantry.spi.tool.SourcePosition;
import dev.gantry.spi.tool.Storage;

/** What tools are shown of a mapping. */
public record StorageView(
    Kind kind,
    String name,
    SourcePosition position,
    long hostAddress,
    long deviceAddress,
    long sizeBytes,
    long bytesBefore,
    long bytesAfter)
    implements Storage {
  public static StorageView ofVariable(
      String symbol, long hostAddress, long deviceAddress, long sizeBytes) {
    return new StorageView(
        Kind.GLOBAL, symbol, SourcePosition.UNKNOWN, hostAddress, deviceAddress, sizeBytes, 0, 0);
  }

  static StorageView of(Mapping mapping, SourceNames names) {
    boolean margins = mapping.is(Mapping.MARGINS);
    return new StorageView(
        mapping.is(Mapping.GLOBAL)
            ? Kind.GLOBAL
            : mapping.is(Mapping.ASSOCIATED) ? Kind.ASSOCIATED : Kind.MAPPED,
        names.variable(mapping.name),
        names.position(mapping.location),
        mapping.hostBegin,
        mapping.deviceBegin,
        mapping.sizeBytes(),
        margins ? mapping.deviceBegin - mapping.block : 0,
        margins ? mapping.block + mapping.blockBytes - mapping.toDevice(mapping.hostEnd) : 0);
  }
}
