package dev.gantry.api;

import dev.gantry.ErrorCode;
import org.osgi.annotation.versioning.ProviderType;

/** An image that is loaded on a device, with its own copy of every global. */
@ProviderType
public interface Program extends AutoCloseable {
  /** Returns the device that it is loaded on. */
  Device device();

  /** Finds a kernel by its name in the source, or throws {@link ErrorCode#NOT_FOUND}. */
  Kernel kernel(String name);

  /** Finds a global variable, or throws {@link ErrorCode#NOT_FOUND}. */
  Buffer global(String name);

  /** Unloads it, once the work that is queued now is over. It does not wait. */
  @Override
  void close();
}
