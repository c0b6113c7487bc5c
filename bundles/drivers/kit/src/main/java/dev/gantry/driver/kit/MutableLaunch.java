package dev.gantry.driver.kit;

import dev.gantry.spi.Launch;

/**
 * A launch that a driver fills in itself. A bundle that implemented {@link Launch} would resolve
 * against only one minor version of the SPI.
 */
public sealed class MutableLaunch implements Launch permits SavedLaunch {
  private final int[] groups = new int[3];
  private final int[] threads = new int[3];
  private long argumentsAddress;
  private int argumentsBytes;
  private int dynamicSharedBytes;

  /** Makes one with no arguments and no shape. */
  public MutableLaunch() {}

  /** Points it at a block of arguments, which the caller keeps valid. */
  public final void setArguments(long address, int sizeBytes) {
    argumentsAddress = address;
    argumentsBytes = sizeBytes;
  }

  /** Sets the shape along axis 0, 1 or 2. A launch needs all three. */
  public final void setAxis(int axis, int groupCount, int threadCount) {
    groups[axis] = groupCount;
    threads[axis] = threadCount;
  }

  /** Sets the size of the memory that a group's threads share, beyond the kernel's own. */
  public final void setDynamicSharedBytes(int sizeBytes) {
    dynamicSharedBytes = sizeBytes;
  }

  @Override
  public final long argumentsAddress() {
    return argumentsAddress;
  }

  @Override
  public final int argumentsBytes() {
    return argumentsBytes;
  }

  @Override
  public final int groups(int axis) {
    return groups[axis];
  }

  @Override
  public final int threads(int axis) {
    return threads[axis];
  }

  @Override
  public final int dynamicSharedBytes() {
    return dynamicSharedBytes;
  }
}
