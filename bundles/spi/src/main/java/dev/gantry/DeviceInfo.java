package dev.gantry;

import java.util.Map;

/**
 * What is known of a device before it is opened.
 *
 * @param index its position among its driver's devices
 * @param uid a name that is unique on this machine and the same in every run
 * @param name the product name, for people
 * @param vendor the maker's name, for people
 * @param kind whether it is a processor or a GPU
 * @param target what its code is compiled for, such as {@code x86_64} or {@code sm_90}
 * @param memoryBytes the size of its memory
 * @param computeUnits how many groups it runs at once
 * @param sharesHostMemory whether its kernels can use any host address
 * @param properties the further numbers that its driver knows
 */
public record DeviceInfo(
    int index,
    String uid,
    String name,
    String vendor,
    Kind kind,
    String target,
    long memoryBytes,
    int computeUnits,
    boolean sharesHostMemory,
    Map<DeviceProperty, Long> properties) {
  /** Copies the properties. */
  public DeviceInfo {
    properties = Map.copyOf(properties);
  }

  /** Returns a property, or 0 if the driver does not know it. */
  public long property(DeviceProperty property) {
    return properties.getOrDefault(property, 0L);
  }

  /** The families of devices. */
  public enum Kind {
    /** A general-purpose processor. */
    CPU,
    /** A graphics or compute accelerator. */
    GPU
  }
}
