package dev.gantry.spi.tool;

import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** One run of a kernel. */
@ProviderType
public interface Submit extends Scope {
  /** Returns the region, or nothing for a launch in a kernel language or by another API. */
  Optional<Target> target();

  /** Returns the kernel's symbol. */
  String kernelName();

  /** Returns the teams that the program asked for, or 0 if it left that to the runtime. */
  int requestedTeams();

  /** Returns the teams that were launched, or 0 on a processor, where libomp decides. */
  int grantedTeams();

  /**
   * Returns what a region's kernel is given, and nothing for other launches. Use it only inside a
   * callback.
   *
   * @since 1.2
   */
  default List<Argument> arguments() {
    return List.of();
  }

  /**
   * One argument of a region's kernel.
   *
   * @param name the variable, or nothing without {@code -g}
   * @param value a scalar's bits or an address; a pointer that matches no mapping keeps the host's
   * @since 1.2
   */
  record Argument(String name, long value) {}
}
