package dev.gantry.driver.kit;

import org.osgi.annotation.versioning.ConsumerType;

/** A point in a {@link CommandStream}. */
@ConsumerType
public interface Fence extends Progress, AutoCloseable {
  /** Returns when a timed fence was reached, as {@link dev.gantry.spi.Timing} describes. */
  long nanos();

  /** Gives it back. A stream may still be waiting for it. */
  @Override
  void close();
}
