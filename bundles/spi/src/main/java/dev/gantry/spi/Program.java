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

  /** Runs the image's destructors and unloads it. None of its kernels is running. */
  @Override
  void close();
}
