package dev.gantry.api;

import org.osgi.annotation.versioning.ProviderType;

/** A kernel with its grid and arguments. It never changes, and holds nothing that needs closing. */
@ProviderType
public interface Launch {
  /**
   * Runs it apart from any queue, and returns when it is done. This allocates nothing, except on a
   * virtual thread, which leaves its carrier free meanwhile.
   */
  void run();
}
