package dev.gantry.api;

import dev.gantry.OffloadException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import org.osgi.annotation.versioning.ProviderType;

/**
 * A service in an OSGi container, through which a bundle calls shared libraries that have OpenMP
 * target regions. Those run on the container's own devices. The libraries of one bundle are one
 * OpenMP program.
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

  /**
   * Returns a handle like that of {@link java.lang.foreign.Linker#downcallHandle}, which throws an
   * {@link OffloadException} if a construct fails.
   *
   * <p>The function is then left as by {@code longjmp}, at the first point where no parallel region
   * or task is under way. The bundle's other calls under way throw too, and its mappings and device
   * memory go.
   *
   * @param address of a function of a library that {@link #load} has loaded
   */
  MethodHandle function(MemorySegment address, FunctionDescriptor signature);
}
