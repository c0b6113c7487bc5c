package dev.gantry;

/** The numbers that a driver may know of a device. Later versions may add more. */
public enum DeviceProperty {
  /** The most threads that one group can have. */
  MAX_THREADS_PER_GROUP,
  /** The most memory that the threads of one group can share. */
  SHARED_BYTES_PER_GROUP,
  /** The highest clock rate of its processors. */
  CLOCK_MHZ,
  /** The clock rate of its memory. */
  MEMORY_CLOCK_MHZ,
  /** Its maker's PCI number. */
  VENDOR_ID
}
