package dev.gantry.spi;

import org.osgi.annotation.versioning.ConsumerType;

/** A function that a device can launch. It goes back only to the device that made it. */
@ConsumerType
public interface Kernel {
  /** Returns its symbol. */
  String name();
}
