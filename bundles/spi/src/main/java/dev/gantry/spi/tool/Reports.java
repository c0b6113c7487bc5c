package dev.gantry.spi.tool;

import org.osgi.annotation.versioning.ProviderType;

/** A service through which a tool writes where the runtime does, and in its form. */
@ProviderType
public interface Reports {
  /** Writes one line. Control characters are replaced, so it may hold any name from the program. */
  void print(String toolName, String line);

  /** Returns a size for people, such as {@code 1.5 MiB}. */
  String bytes(long sizeBytes);

  /** Returns a time for people, such as {@code 12.0 ms}. */
  String time(long nanos);
}
