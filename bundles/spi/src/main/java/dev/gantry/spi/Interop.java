package dev.gantry.spi;

import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;

/** A device extension that gives OpenMP's {@code interop} construct the vendor's own handles. */
@ConsumerType
public interface Interop {
  /**
   * One programming interface through which the device can be used. A handle is 0 where the
   * interface has no such thing.
   *
   * @param id OpenMP's number for the foreign runtime
   * @param name the runtime's name
   * @param vendorId OpenMP's number for the vendor, or 0
   * @param vendorName the vendor's name
   * @param platform the platform handle
   * @param device the device handle
   * @param context the context handle
   */
  record ForeignRuntime(
      int id,
      String name,
      int vendorId,
      String vendorName,
      long platform,
      long device,
      long context) {}

  /** Lists the interfaces, the default one first; never empty. */
  List<ForeignRuntime> foreignRuntimes();

  /** Returns the handle by which that interface knows one of this device's queues. */
  long queueHandle(ForeignRuntime runtime, Queue queue);
}
