package dev.gantry.openmp.mapping;

import dev.gantry.spi.tool.MapItem;
import dev.gantry.spi.tool.Storage;

/** What tools are shown of an entry. */
record ItemView(String name, long hostAddress, long sizeBytes, long type, Storage storage)
    implements MapItem {
  @Override
  public boolean has(Flag flag) {
    return MapType.has(
        type,
        switch (flag) {
          case TO -> MapType.TO;
          case FROM -> MapType.FROM;
          case ALWAYS -> MapType.ALWAYS;
          case DELETE -> MapType.DELETE;
          case PRESENT -> MapType.PRESENT;
          case IMPLICIT -> MapType.IMPLICIT;
        });
  }
}
