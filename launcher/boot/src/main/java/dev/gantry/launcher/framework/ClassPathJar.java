package dev.gantry.launcher.framework;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.OptionalLong;
import java.util.jar.Attributes;

/** A bundle whose classes are on the class path or the module path, however it was packed. */
public interface ClassPathJar {
  /** Returns what tells it from the others, and what messages call it. */
  String source();

  Attributes headers();

  List<String> entries() throws IOException;

  /** Returns an entry's size, -1 if that is unknown, or nothing if there is no such entry. */
  OptionalLong sizeOf(String entry) throws IOException;

  /** Opens an entry that exists. */
  InputStream read(String entry) throws IOException;

  /** Lets go of a descriptor until it is next read. */
  default void rest() {}
}
