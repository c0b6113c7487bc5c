package dev.gantry.spi.tool;

import org.osgi.annotation.versioning.ProviderType;

/**
 * A variable or section in a clause, a part that its mapper maps, or a pointer that a kernel uses.
 */
@ProviderType
public interface MapItem {
  /** What a clause can say of an item. */
  enum Flag {
    /** {@code to} or {@code tofrom}. */
    TO,
    /** {@code from} or {@code tofrom}. */
    FROM,
    /** {@code always}. */
    ALWAYS,
    /** {@code delete}. */
    DELETE,
    /** {@code present}. */
    PRESENT,
    /** No clause names it: the compiler has mapped it because the region uses it. */
    IMPLICIT
  }

  /** Returns it as the program wrote it, or nothing without {@code -g}. */
  String name();

  /** Returns its first byte on the host. */
  long hostAddress();

  /** Returns its size, which is 0 for a pointer into mapped storage. */
  long sizeBytes();

  /** Tells whether its clause says this. */
  boolean has(Flag flag);

  /** Returns the storage that holds it. */
  Storage storage();
}
