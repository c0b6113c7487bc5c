package dev.gantry.api;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.lang.foreign.MemorySegment;
import java.net.URL;
import java.nio.file.Path;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/**
 * One user's view of the devices. In an OSGi container it is a service; elsewhere, {@link #start}
 * gives one.
 *
 * {@snippet :
 * try (Gantry gantry = Gantry.start()) {
 *   Device device = gantry.devices().getFirst();
 *   Buffer values = device.allocate(4096);
 *   device.load(Path.of("kernels.so")).kernel("clear").run(Grid.covering(1024, 256), values);
 * }
 * }
 */
@ProviderType
public interface Gantry extends AutoCloseable {
  /** How {@link #start} finds the launcher. Applications neither implement nor call it. */
  @ProviderType
  interface Starter {
    /** {@return a new view} */
    Gantry start();
  }

  /**
   * Starts the runtime from the class path, if that has not been done, and returns a new view of
   * it. It needs the dependency {@code dev.gantry:gantry-launcher}, and does not keep the JVM
   * alive.
   */
  static Gantry start() {
    return java.util.ServiceLoader.load(Starter.class, Gantry.class.getClassLoader())
        .findFirst()
        .orElseThrow(
            () ->
                new OffloadException(
                    ErrorCode.UNINITIALIZED,
                    "gantry-launcher is not on the class path; inside an OSGi container, use the Gantry service instead"))
        .start();
  }

  /**
   * Returns the devices that have a driver now and are not being drained, in the order of their
   * numbers.
   */
  List<Device> devices();

  /**
   * Returns the best device that can run an image: the first GPU, or else the first processor.
   *
   * @throws OffloadException if there is none
   */
  Device deviceFor(Path image);

  /** Likewise for a resource, such as {@link Class#getResource} finds. */
  Device deviceFor(URL image);

  /** Likewise for an image in memory. */
  Device deviceFor(MemorySegment image);

  /** Releases everything that was made through this view. */
  @Override
  void close();
}
