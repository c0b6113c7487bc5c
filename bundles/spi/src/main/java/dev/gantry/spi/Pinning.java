package dev.gantry.spi;

import org.osgi.annotation.versioning.ConsumerType;

/** A device extension that locks existing host memory in place, so that the device can use it. */
@ConsumerType
public interface Pinning {
  /** Locks a range that overlaps no locked one, and returns the device's address for it. */
  long pin(long hostAddress, long sizeBytes);

  /** Undoes {@link #pin}. */
  void unpin(long hostAddress, long sizeBytes);
}
