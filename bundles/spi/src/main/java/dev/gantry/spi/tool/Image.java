package dev.gantry.spi.tool;

import dev.gantry.spi.DeviceImage;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** Code that is loaded on a device. */
@ProviderType
public interface Image {
  /** Returns a number that no other load in this process has. */
  long id();

  /** Returns where it is loaded. */
  ToolDevice device();

  /** Returns the executable or library that carries it, or nothing if the program gave bytes. */
  String path();

  /** Returns the code, which is valid until it is unloaded. */
  DeviceImage code();

  /**
   * Returns its {@code declare target} variables, each named by its symbol.
   *
   * @since 1.2
   */
  default List<Storage> variables() {
    return List.of();
  }
}
