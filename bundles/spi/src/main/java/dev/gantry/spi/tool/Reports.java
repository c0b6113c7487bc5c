package dev.gantry.spi.tool;

import java.util.OptionalInt;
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

  /**
   * Returns a symbol of C++, Fortran or a target region as the source has it, and any other text as
   * it is.
   *
   * @since 1.2
   */
  default String demangled(String symbol) {
    return symbol;
  }

  /**
   * Returns this process's rank, if a launcher has started it as one of several. {@link #print}
   * puts it on every line.
   *
   * @since 1.2
   */
  default OptionalInt rank() {
    return OptionalInt.empty();
  }
}
