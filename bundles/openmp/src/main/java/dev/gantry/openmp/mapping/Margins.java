package dev.gantry.openmp.mapping;

import dev.gantry.OffloadException;
import dev.gantry.core.memory.MemoryPool;
import dev.gantry.core.memory.SizeClasses;

/** Places mapped data between the margins that a tool has asked for. */
final class Margins {
  /** Each may cost the process a few of its 65,530 memory areas. */
  static final int MAX_MAPPINGS = 2048;

  private static final long PAGE_BYTES = 4096;
  private static final long MAX_MARGIN_BYTES = 1L << 30;

  /** A host address with less alignment than this probably has it by chance. */
  private static final long DELIBERATE_ALIGNMENT = 64;

  private static final long MAX_ALIGNMENT_OF_ADDRESS = 128;

  private Margins() {}

  /** Returns false, having changed nothing, if there is no room. */
  static boolean allocate(Mapping mapping, Reserve reserve, MemoryPool pool, long marginBytes) {
    long sizeBytes = mapping.sizeBytes();
    long before = SizeClasses.roundUp(Math.min(marginBytes, MAX_MARGIN_BYTES), PAGE_BYTES);
    long dataBytes = SizeClasses.roundUp(sizeBytes + MAX_ALIGNMENT_OF_ADDRESS, PAGE_BYTES);
    long after = Math.clamp(dataBytes, before, MAX_MARGIN_BYTES);
    long blockBytes = SizeClasses.blockBytes(before + dataBytes + after, PAGE_BYTES);
    try {
      mapping.block = reserve.take(pool, blockBytes);
    } catch (OffloadException noRoom) {
      return false;
    }
    mapping.blockBytes = blockBytes;
    long latest = mapping.block + before + dataBytes - sizeBytes;
    mapping.deviceBegin =
        latest - ((latest - mapping.hostBegin) & (alignment(mapping, before) - 1));
    mapping.flags |= Mapping.MARGINS;
    return true;
  }

  /**
   * Keeps as little as it dares, since a read in the gap that alignment leaves goes unseen. The
   * size of an over-aligned type is a multiple of its alignment, so keeping that much leaves no gap
   * in a page.
   */
  private static long alignment(Mapping mapping, long marginBytes) {
    long ofAddress =
        Math.max(Long.lowestOneBit(mapping.hostBase), Long.lowestOneBit(mapping.hostBegin));
    long usual =
        ofAddress < DELIBERATE_ALIGNMENT ? SizeClasses.MIN_ALIGNMENT : MAX_ALIGNMENT_OF_ADDRESS;
    long ofSize =
        Math.min(Long.lowestOneBit(mapping.sizeBytes()), Long.highestOneBit(marginBytes / 2));
    return Math.min(ofAddress, Math.max(usual, ofSize));
  }
}
