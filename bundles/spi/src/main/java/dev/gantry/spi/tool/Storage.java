package dev.gantry.spi.tool;

import org.osgi.annotation.versioning.ProviderType;

/** The device's copy of a range of the host's memory. */
@ProviderType
public interface Storage {
  /** How it came about. */
  enum Kind {
    /** By a map clause. */
    MAPPED,
    /** By {@code declare target}. */
    GLOBAL,
    /** By {@code omp_target_associate_ptr}. */
    ASSOCIATED,
    /** By {@code private} or {@code firstprivate}, for one kernel. */
    PRIVATE
  }

  /** Returns how it came about. */
  Kind kind();

  /** Returns the item that it was made for, or nothing if that is unknown. */
  String name();

  /** Returns the construct that made it. */
  SourcePosition position();

  /** Returns its first byte on the host. */
  long hostAddress();

  /** Returns its first byte on the device. */
  long deviceAddress();

  /** Returns its size. */
  long sizeBytes();

  /**
   * Returns how many bytes before it are a margin, which tools may use as they like. Only mapped
   * storage on a device with host memory has one. The margins' outer ends are page boundaries, and
   * the data ends as near to one as its alignment allows.
   */
  long bytesBefore();

  /** Returns how many bytes after it are a margin. */
  long bytesAfter();
}
