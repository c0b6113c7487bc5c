package dev.gantry.openmp.mapping;

/** The bits of a map entry's type, as the compiler sets them. */
public final class MapType {
  public static final long TO = 0x1;
  public static final long FROM = 0x2;
  public static final long ALWAYS = 0x4;
  public static final long DELETE = 0x8;

  /** The entry's base is the address of a pointer, which is attached to the entry's storage. */
  public static final long POINTER_AND_OBJECT = 0x10;

  public static final long KERNEL_PARAMETER = 0x20;

  /** The entry's base is replaced by its device address, for {@code use_device_ptr}. */
  public static final long RETURN = 0x40;

  public static final long PRIVATE = 0x80;
  public static final long LITERAL = 0x100;
  public static final long IMPLICIT = 0x200;
  public static final long CLOSE = 0x400;
  public static final long PRESENT = 0x1000;
  public static final long HOLD = 0x2000;
  public static final long ATTACH = 0x4000;

  /** A failed look-up gives null instead of the host address. */
  public static final long NULLIFY = 0x8000;

  /** The entry's begin points to dimensions, and its size counts them. */
  public static final long NON_CONTIGUOUS = 1L << 44;

  /** One more than the position of the entry that this one is a member of. */
  public static final long MEMBER_OF = 0xFFFFL << 48;

  private MapType() {}

  public static boolean has(long type, long anyOf) {
    return (type & anyOf) != 0;
  }

  /** Returns the position of the entry that this one is a member of, or -1. */
  public static int parent(long type) {
    return (int) (type >>> 48) - 1;
  }

  /** Tells whether the entry is a variable that a lambda captures by reference. */
  public static boolean isCapture(long type) {
    return (type & (POINTER_AND_OBJECT | LITERAL)) == (POINTER_AND_OBJECT | LITERAL);
  }
}
