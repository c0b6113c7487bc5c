package dev.gantry.spi.tool;

import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** One thing that is done to a device's memory, for a construct or by a routine. */
@ProviderType
public interface DataOperation extends Scope {
  /** The operations. More may be added. */
  enum Kind {
    /** Memory is allocated. */
    ALLOCATE,
    /** Bytes go from the host to the device. */
    TO_DEVICE,
    /** Bytes go from the device to the host. */
    FROM_DEVICE,
    /** Bytes go from the device to its {@link #peer}, which may be itself. */
    TO_PEER,
    /** The device's copy of a pointer or Fortran descriptor is made to point into the device. */
    ATTACH,
    /** Bytes are set to one value. */
    FILL,
    /** Memory is freed. */
    DELETE,
    /** Device memory is made the copy of a host range. */
    ASSOCIATE,
    /** That is undone. */
    DISASSOCIATE
  }

  /** Returns what is done. */
  Kind kind();

  /** Returns the construct, or nothing for a routine. */
  Optional<Target> target();

  /** Returns the storage that is concerned, or nothing for a routine. */
  Optional<Storage> storage();

  /** Returns the item as the program wrote it, or nothing. */
  String name();

  /** Returns the first byte on the host, or 0 if the host has no part in it. */
  long hostAddress();

  /** Returns the first byte on the device. At the begin of an allocation it is 0. */
  long deviceAddress();

  /** Returns how many bytes are concerned. */
  long sizeBytes();

  /** Returns where {@link Kind#TO_PEER} copies to. */
  Optional<ToolDevice> peer();

  /** Returns the first byte on the peer, or 0. */
  long peerAddress();

  /**
   * Returns how long it took. A construct allocates everything before its first copy and reports
   * each allocation in its clause's turn, so there this exceeds the time from start to end.
   */
  long durationNanos();
}
