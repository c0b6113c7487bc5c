package dev.gantry.spi;

/** The types of a kernel's parameters. Each is aligned to its size. */
public enum ParameterType {
  /** A signed integer of one byte. */
  INT8(1),
  /** An unsigned integer of one byte, or a truth value. */
  UINT8(1),
  /** A signed integer of two bytes. */
  INT16(2),
  /** An unsigned integer of two bytes. */
  UINT16(2),
  /** An integer of four bytes. */
  INT32(4),
  /** An integer of eight bytes. */
  INT64(8),
  /** A C {@code float}. */
  FLOAT(4),
  /** A C {@code double}. */
  DOUBLE(8),
  /** A device address. */
  POINTER(8);

  private final int sizeBytes;

  ParameterType(int sizeBytes) {
    this.sizeBytes = sizeBytes;
  }

  /** {@return the size of a value} */
  public int sizeBytes() {
    return sizeBytes;
  }

  /**
   * {@return where a parameter of this type starts}
   *
   * @param previousEnd where the one before it ends
   */
  public int offsetAfter(int previousEnd) {
    return (previousEnd + sizeBytes - 1) & -sizeBytes;
  }
}
