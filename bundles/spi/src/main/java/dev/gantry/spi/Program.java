package dev.gantry.spi;

import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/** An image that is loaded on one device, with its own copy of every global. */
@ConsumerType
public interface Program extends AutoCloseable {
  /** Finds a kernel by its symbol. It is valid until the program closes. */
  Optional<Kernel> kernel(String name);

  /** Finds a global variable by its symbol. */
  Optional<Global> global(String name);

  /**
   * Runs the image's constructors, unless loading has. The runtime calls it once, after it has set
   * the globals that they may need.
   */
  default void construct() {}

  /**
   * Runs the image's destructors early, because the process is ending and would not run them. It
   * stays loaded, as other threads may be using it.
   */
  default void destruct() {}

  /** Runs the image's destructors, if they have not run, and unloads it. No kernel is running. */
  @Override
  void close();
}
