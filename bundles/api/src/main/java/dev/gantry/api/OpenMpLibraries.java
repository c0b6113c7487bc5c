package dev.gantry.api;

import dev.gantry.OffloadException;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import org.osgi.annotation.versioning.ProviderType;

/**
 * A service in an OSGi container, through which a bundle calls shared libraries that have OpenMP
 * target regions. Those run on the container's own devices.
 */
@ProviderType
public interface OpenMpLibraries {
  /**
   * Loads a library that clang 22 or flang 22 has built. It is unloaded when the calling bundle
   * stops or releases this service.
   *
   * @throws OffloadException if it, or libomp, cannot be loaded
   */
  SymbolLookup load(Path library);
}
