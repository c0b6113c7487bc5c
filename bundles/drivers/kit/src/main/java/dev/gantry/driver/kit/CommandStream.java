package dev.gantry.driver.kit;

import dev.gantry.spi.Commands;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A vendor's in-order queue, as a {@link StreamQueue} needs it. One thread at a time gives it
 * commands, while any may record a fence or wait. As {@link Progress}, it stands for all its work.
 */
@ConsumerType
public interface CommandStream extends Commands, Progress, AutoCloseable {
  /**
   * Tells whether the device cannot reach this host memory. A copy of it may wait for the stream's
   * earlier work, and has finished with the host's side when it returns.
   */
  boolean isPageable(long hostAddress);

  /** Starts the commands that it has collected. Only the thread that gives commands calls it. */
  default void flush() {}

  /**
   * Starts the commands so far, and returns a fence behind them. The caller closes it.
   *
   * @param timed whether {@link Fence#nanos} will be asked
   */
  Fence record(boolean timed);

  /** Holds back later commands until a fence of the same device is reached. */
  void waitFor(Fence fence);

  /** Waits for its work, unless the device has faulted, and releases it. */
  @Override
  void close();
}
