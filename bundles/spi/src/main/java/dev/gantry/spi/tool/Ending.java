package dev.gantry.spi.tool;

import org.osgi.annotation.versioning.ProviderType;

/** The last thing that a tool is given. */
@ProviderType
public interface Ending {
  /**
   * Tells whether the program is ending, or its container stopping. If not, the tool is being
   * detached.
   */
  boolean isProgramEnd();

  /** Makes a program that is ending exit with status 1. A container keeps its own. */
  void fail();
}
