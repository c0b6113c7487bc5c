package dev.gantry.openmp.mapping;

import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.transfer.Transfers;

/**
 * Makes a small region on a remote device cost one round trip. Its copies in go ahead of the
 * launch, and the storage that it has made and will copy back is read right behind the kernel.
 * Leaving still decides, and copies anew if another construct has used that storage meanwhile.
 */
final class OneTrip {
  private static final long MAX_BYTES = 32 * 1024;

  /** Beyond this, copies are better joined. */
  private static final int MAX_COPIES = 256;

  private OneTrip() {}

  /** Call it under the table's lock, after entering has been planned. */
  static void plan(Construct construct, OpenDevice device) {
    if (construct.toDevice.count() <= MAX_COPIES && construct.toDevice.totalBytes() <= MAX_BYTES) {
      construct.toDevice.post(device);
    }
    Transfers reads = construct.readAhead;
    for (int position = 0;
        position < construct.entries.count() && reads.count() < MAX_COPIES;
        position++) {
      MapList.Entry entry = construct.entries.get(position);
      Mapping mapping = entry.mapping;
      if (mapping != null
          && entry.has(MapType.FROM)
          && mapping.is(Mapping.NEW)
          && mapping.readAhead == 0
          && reads.totalBytes() + mapping.sizeBytes() <= MAX_BYTES) {
        mapping.readAhead = construct.scratch.take(mapping.sizeBytes());
        reads.add(mapping.deviceBegin, mapping.readAhead, mapping.sizeBytes(), mapping.block, 0);
      }
    }
  }
}
