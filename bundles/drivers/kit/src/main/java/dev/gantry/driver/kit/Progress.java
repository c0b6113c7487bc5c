package dev.gantry.driver.kit;

/** Work on a device that the host can wait for. Both methods throw if the work has failed. */
public interface Progress {
  boolean isDone();

  /** Waits in the vendor's library, with no limit. */
  void finish();
}
