package dev.gantry.driver.kit;

import org.osgi.annotation.versioning.ConsumerType;

/** Work on a device that the host can wait for. Both methods throw if the work has failed. */
@ConsumerType
public interface Progress {
  /** Tells whether it is over, without waiting. */
  boolean isDone();

  /** Waits in the vendor's library, with no limit. */
  void finish();
}
