package dev.gantry.openmp.mapping;

import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.transfer.Transfers;

/**
 * Makes a region on a queue cost one wait. Its copies in go with the launch, and what it expects to
 * copy back is read right behind the kernel. Leaving still decides, and copies anew if another
 * construct has used that storage meanwhile. Call it under the table's lock, once entering is
 * planned.
 */
final class OneTrip {
  /** Leaving copies what was read ahead under the lock. */
  private static final long MAX_READ_BYTES = 64 * 1024;

  private static final long MAX_REMOTE_BYTES = 32 * 1024;

  /** Beyond this, a remote device's copies are better joined. */
  private static final int MAX_POSTS = 256;

  private OneTrip() {}

  /** Sends small copies ahead of a remote device's next command, whichever thread gives that. */
  static void post(Construct construct, OpenDevice device) {
    Transfers copies = construct.toDevice;
    if (copies.count() <= MAX_POSTS && copies.totalBytes() <= MAX_REMOTE_BYTES) {
      copies.post(device);
    }
  }

  /** Leaves the copies for the launch, and lets other constructs see when they have arrived. */
  static void sendWithLaunch(Construct construct) {
    long ticket = construct.trip.arrival.begin();
    for (int position = 0; position < construct.touchedCount(); position++) {
      Mapping mapping = construct.touched(position);
      if (mapping.is(Mapping.COPYING)) {
        mapping.arrival = construct.trip.arrival;
        mapping.arrivalTicket = ticket;
      }
    }
  }

  static void readAhead(Construct construct, OpenDevice device) {
    long limitBytes = device.remote() == null ? MAX_READ_BYTES : MAX_REMOTE_BYTES;
    Transfers reads = construct.trip.back;
    for (int position = 0; position < construct.entries.count(); position++) {
      MapList.Entry entry = construct.entries.get(position);
      Mapping mapping = entry.mapping;
      entry.readAhead = 0;
      if (mapping != null
          && willCopyBack(entry, mapping)
          && reads.totalBytes() + entry.sizeBytes <= limitBytes) {
        entry.readAhead = construct.scratch.take(entry.sizeBytes);
        mapping.readAheadBy = construct;
        reads.add(
            mapping.toDevice(entry.begin), entry.readAhead, entry.sizeBytes, mapping.extent(), 0);
      }
    }
  }

  private static boolean willCopyBack(MapList.Entry entry, Mapping mapping) {
    return entry.has(MapType.FROM)
        && (mapping.is(Mapping.NEW) || entry.has(MapType.ALWAYS))
        && !mapping.is(Mapping.NO_COPY)
        && entry.sizeBytes > 0
        && mapping.contains(entry.begin, entry.end());
  }
}
