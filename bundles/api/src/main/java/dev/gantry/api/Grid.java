package dev.gantry.api;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;

/**
 * The shape of a launch.
 *
 * @param groupsX the number of groups along axis 0
 * @param groupsY the number of groups along axis 1
 * @param groupsZ the number of groups along axis 2
 * @param threadsX the number of threads in a group along axis 0
 * @param threadsY the number of threads in a group along axis 1
 * @param threadsZ the number of threads in a group along axis 2
 * @param sharedBytes the memory that a group's threads share, beyond the kernel's own
 */
public record Grid(
    int groupsX,
    int groupsY,
    int groupsZ,
    int threadsX,
    int threadsY,
    int threadsZ,
    int sharedBytes) {
  /** One group of one thread. */
  public static final Grid SINGLE = of(1, 1);

  /** Returns a grid along axis 0. */
  public static Grid of(int groups, int threads) {
    return new Grid(groups, 1, 1, threads, 1, 1, 0);
  }

  /**
   * Returns the smallest grid along axis 0 that has a thread for each item, and at least one group.
   */
  public static Grid covering(long items, int threadsPerGroup) {
    if (items < 0
        || threadsPerGroup < 1
        || Math.ceilDiv(items, threadsPerGroup) > Integer.MAX_VALUE) {
      throw new OffloadException(
          ErrorCode.INVALID_SIZE,
          "no grid covers " + items + " items with groups of " + threadsPerGroup);
    }
    return of((int) Math.max(1, Math.ceilDiv(items, threadsPerGroup)), threadsPerGroup);
  }
}
