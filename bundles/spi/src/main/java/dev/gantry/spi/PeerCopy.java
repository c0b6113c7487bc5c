package dev.gantry.spi;

import dev.gantry.DeviceInfo;
import org.osgi.annotation.versioning.ConsumerType;

/** A device extension for copies to and from other devices of the same driver. */
@ConsumerType
public interface PeerCopy {
  /**
   * Tells whether {@link Commands#copyBetween} takes that open device on either side, and prepares
   * for it. Without that, such copies go through the host.
   */
  boolean connect(DeviceInfo peer);
}
