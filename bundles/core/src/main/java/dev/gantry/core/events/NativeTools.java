package dev.gantry.core.events;

import java.util.Optional;

/**
 * The service that serves C tools: the one that libomp has started, and those that bundles carry.
 */
public interface NativeTools {
  /** Attaches libomp's tool, given the address of the C library's {@code struct tool_source}. */
  void connect(long source);

  /** Tells that tool that the program ends. It has to hear so sooner than the others. */
  void end();

  /**
   * Returns why an active bundle's C tool could not be loaded, in a line that names the bundle. It
   * is known when {@code Bundle.start} returns. A tool that declines has not failed.
   */
  Optional<String> failureOf(long bundleId);
}
