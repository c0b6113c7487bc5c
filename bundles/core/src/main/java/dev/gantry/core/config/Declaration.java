package dev.gantry.core.config;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a bundle says about itself. It can be read without starting the bundle. */
public interface Declaration {
  String symbolicName();

  /** Returns a header of the bundle's manifest. */
  @Nullable String header(String name);

  /** Returns the content of each file that stands directly in a folder, such as "OSGI-INF/x". */
  List<byte[]> filesIn(String folder);
}
