package dev.gantry.openmp.mapping;

import dev.gantry.core.memory.SizeClasses;

/** Gives host data a block on the device in which it is aligned as it is on the host. */
public final class DeviceStorage {
  /**
   * Alignment up to here is kept whatever the size, for variables that are aligned by attribute.
   */
  private static final long ALWAYS_KEPT = 128;

  private static final long MAX_KEPT = 1 << 20;

  private DeviceStorage() {}

  /**
   * Guesses the alignment that the data's type needs, which compilers do not pass: at most that of
   * its host address, and beyond a cache line or two no more than its size suggests.
   */
  public static long alignment(long hostBase, long hostBegin, long sizeBytes) {
    long ofAddress = Math.max(Long.lowestOneBit(hostBase), Long.lowestOneBit(hostBegin));
    long ofSize =
        Math.max(
            Math.min(Long.highestOneBit(sizeBytes), SizeClasses.MAX_ALIGNMENT),
            Long.lowestOneBit(sizeBytes));
    long limit = Math.min(Math.max(ofSize, ALWAYS_KEPT), MAX_KEPT);
    return Math.max(Math.min(ofAddress, limit), SizeClasses.MIN_ALIGNMENT);
  }

  public static long blockBytes(long hostBegin, long sizeBytes, long alignment) {
    long bytes = sizeBytes + (hostBegin & (alignment - 1));
    return alignment <= SizeClasses.MAX_ALIGNMENT
        ? SizeClasses.blockBytes(bytes, alignment)
        : SizeClasses.blockBytes(bytes + alignment, SizeClasses.MAX_ALIGNMENT);
  }

  /** Returns where in its block the data starts. */
  public static long deviceBegin(long block, long hostBegin, long alignment) {
    return SizeClasses.roundUp(block, alignment) + (hostBegin & (alignment - 1));
  }
}
