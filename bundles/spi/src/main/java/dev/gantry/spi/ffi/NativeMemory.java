package dev.gantry.spi.ffi;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/** Reads and writes the process's memory at any address and alignment. */
public final class NativeMemory {
  private static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
  private static final VarHandle INT = ValueLayout.JAVA_INT_UNALIGNED.varHandle();
  private static final VarHandle LONG = ValueLayout.JAVA_LONG_UNALIGNED.varHandle();

  /** From this size on, libc copies: it is faster, and does not hold up the garbage collector. */
  private static final long LIBC_BYTES = 32 * 1024;

  private NativeMemory() {}

  /** Reads four bytes. */
  public static int getInt(long address) {
    return (int) INT.get(ALL, address);
  }

  /** Reads eight bytes. */
  public static long getLong(long address) {
    return (long) LONG.get(ALL, address);
  }

  /** Writes four bytes. */
  public static void putInt(long address, int value) {
    INT.set(ALL, address, value);
  }

  /** Writes eight bytes. */
  public static void putLong(long address, long value) {
    LONG.set(ALL, address, value);
  }

  /** Reads a C string as UTF-8. */
  public static String getString(long address) {
    return ALL.getString(address);
  }

  /** Returns a view of a range, which is valid for as long as the memory is. */
  public static MemorySegment segment(long address, long sizeBytes) {
    return ALL.asSlice(address, sizeBytes);
  }

  /** Copies a range; the two may overlap. */
  public static void copy(long toAddress, long fromAddress, long sizeBytes) {
    if (sizeBytes == Long.BYTES) {
      putLong(toAddress, getLong(fromAddress));
    } else if (sizeBytes < LIBC_BYTES) {
      MemorySegment.copy(ALL, fromAddress, ALL, toAddress, sizeBytes);
    } else {
      Libc.MEMMOVE.call(toAddress, fromAddress, sizeBytes);
    }
  }

  /** Sets every byte of a range. */
  public static void fill(long address, byte value, long sizeBytes) {
    Libc.MEMSET.call(address, value, sizeBytes);
  }

  /** Linked on first use. */
  private static final class Libc {
    static final NativeFunction MEMMOVE = NativeFunction.libc("memmove");
    static final NativeFunction MEMSET = NativeFunction.libc("memset");
  }
}
