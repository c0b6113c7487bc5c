package dev.gantry.spi;

import dev.gantry.DeviceInfo;
import dev.gantry.OffloadException;
import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * Offers the devices of one kind. Register it as an OSGi service with the {@link #NAME} property.
 * Activation should do no work: the runtime asks for devices only when a program needs them.
 */
@ConsumerType
public interface Driver {
  /** The service property that holds the driver's short name, such as {@code host}. */
  String NAME = "gantry.driver";

  /**
   * An optional service property: how the LLVM triples of its images begin, separated by commas. An
   * OpenMP program with no such image then does not start the driver.
   */
  String TARGETS = "gantry.driver.targets";

  /**
   * Lists the devices, in an order that does not change.
   *
   * @throws OffloadException with the reason, when the vendor's library or hardware is absent
   */
  List<DeviceInfo> devices();

  /** Tells, without opening the device, whether the image was compiled for it. */
  boolean accepts(DeviceInfo device, DeviceImage image);

  /** Opens one of the listed devices. The runtime calls this once, on the device's first use. */
  Device open(DeviceInfo device);

  /**
   * Comes when a native program ends, which stops no bundle and closes no device. Other threads may
   * still be using the devices, and kernels may be running.
   */
  default void programEnds() {}
}
