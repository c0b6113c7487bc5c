package dev.gantry.api;

import org.osgi.annotation.versioning.ProviderType;

/** A kernel, which lives as long as its {@link Program}. */
@ProviderType
public interface Kernel {
  /** Returns its name. */
  String name();

  /**
   * Returns the size of group that keeps the device busiest, or 0 if none fits.
   *
   * @param sharedBytes the memory that a group's threads share, beyond the kernel's own
   */
  int preferredThreads(int sharedBytes);

  /**
   * Checks and packs a grid and arguments, for any number of launches.
   *
   * <p>A pointer takes a {@link Buffer} or {@link Mapping} of the same device, any other {@link
   * Pointer}, or null. An integer takes any integer or {@code boolean} whose value fits. A {@code
   * float} takes a float, and a {@code double} either. Where the image does not describe the
   * parameters, each argument is passed as its own Java type, which on the host device has to be a
   * buffer, a mapping or a {@code long}.
   */
  Launch bind(Grid grid, Object... arguments);

  /** Runs it once, and returns when it is done. */
  default void run(Grid grid, Object... arguments) {
    bind(grid, arguments).run();
  }
}
