package dev.gantry.api;

import org.osgi.annotation.versioning.ProviderType;

/**
 * A segment with corresponding storage on a device; see {@link Device#map}. It can be a kernel's
 * argument.
 */
@ProviderType
public interface Mapping extends Pointer, AutoCloseable {
  /** What is copied when the storage is made and when it goes. */
  enum Type {
    /** Nothing. */
    ALLOC,
    /** To the device at the start. */
    TO,
    /** From the device at the end. */
    FROM,
    /** Both. */
    TO_FROM
  }

  /** Returns the corresponding storage. */
  Buffer buffer();

  @Override
  default long address() {
    return buffer().address();
  }

  /** Copies the segment to the device now. */
  void updateDevice();

  /** Copies the device's storage to the segment now. */
  void updateHost();

  /**
   * Ends the mapping. Finish the queues that use it first: the copy back does not wait for them.
   */
  @Override
  void close();
}
