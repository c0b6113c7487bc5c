package dev.gantry.core.memory;

/**
 * The block sizes that a {@link MemoryPool} hands out: two to each doubling for small blocks, which
 * share slabs, and eight for large ones. A huge one is only rounded to a GPU's page. A block is
 * aligned to the largest power of two that divides its size, up to {@link #MAX_ALIGNMENT}.
 */
public final class SizeClasses {
  public static final long MIN_ALIGNMENT = 16;
  public static final long MAX_ALIGNMENT = 4096;

  /** No address space is larger. */
  public static final long MAX_BYTES = 1L << 57;

  public static final long MAX_SMALL_BYTES = 16 * 1024;

  /** Rounding a larger block to its class would waste what may be the last of a card's memory. */
  static final long MAX_CLASSED_BYTES = 256 << 20;

  private static final long HUGE_PAGE_BYTES = 2 << 20;

  static final int COUNT = 8 * Long.SIZE;

  private SizeClasses() {}

  /** Returns the size of the block for a request; the alignment is a power of two. */
  public static long blockBytes(long sizeBytes, long alignment) {
    long bytes = roundUp(sizeBytes, Math.max(alignment, MIN_ALIGNMENT));
    if (bytes > MAX_CLASSED_BYTES) {
      return roundUp(bytes, HUGE_PAGE_BYTES);
    }
    long below = Long.highestOneBit(bytes - 1);
    return roundUp(
        bytes, bytes <= MAX_SMALL_BYTES ? below >> 1 : Math.max(below >> 3, MAX_ALIGNMENT));
  }

  public static long roundUp(long value, long powerOfTwo) {
    return (value + powerOfTwo - 1) & -powerOfTwo;
  }

  static int index(long blockBytes) {
    int exponent = Long.SIZE - 1 - Long.numberOfLeadingZeros(blockBytes);
    return 8 * exponent + (int) (blockBytes >> (exponent - 3) & 7);
  }
}
