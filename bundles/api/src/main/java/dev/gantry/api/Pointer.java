package dev.gantry.api;

import org.osgi.annotation.versioning.ProviderType;

/** What a kernel takes for a pointer: a {@link Buffer}, a {@link Mapping}, or a bare address. */
@ProviderType
public interface Pointer {
  /** The null pointer. */
  Pointer NULL = of(0);

  /**
   * Returns a pointer to memory that Gantry does not own, such as what a vendor's library has
   * allocated. Nothing is checked: the device has to reach it for as long as a kernel uses it.
   */
  static Pointer of(long address) {
    return new Address(address);
  }

  /** Returns the address by which kernels, and a vendor's libraries, know the memory. */
  long address();
}
