package dev.gantry.spi.log;

import org.osgi.annotation.versioning.ProviderType;

/**
 * A service that writes where the runtime does: to stderr and {@code GANTRY_LOG_FILE}, or to a
 * container's Log Service. Each bundle gets its own, which puts the bundle's symbolic name before
 * every message. A message is one line, in which control characters are replaced. Any thread may
 * call it.
 */
@ProviderType
public interface Log {
  /** Says that something has failed. It does not end the program. */
  void error(String message);

  /** Says that something may not be as the user wants it. */
  void warning(String message);

  /** Writes what the user has asked the plugin for. */
  void info(String message);

  /** Writes a message only if {@code LIBOMPTARGET_DEBUG} turns on the type {@code Plugin}. */
  void debug(String message);

  /** Tells whether {@link #debug} writes, so that a caller need not build a message in vain. */
  boolean isDebugEnabled();
}
