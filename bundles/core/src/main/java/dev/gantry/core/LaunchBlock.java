package dev.gantry.core;

import dev.gantry.spi.Launch;

/** A reusable {@link Launch}. One thread uses it at a time. */
public final class LaunchBlock implements Launch {
  private final int[] groups = {1, 1, 1};
  private final int[] threads = {1, 1, 1};
  private long argumentsAddress;
  private int argumentsBytes;
  private int dynamicSharedBytes;

  public void setArguments(long address, int sizeBytes) {
    argumentsAddress = address;
    argumentsBytes = sizeBytes;
  }

  public void setAxis(int axis, int groupCount, int threadCount) {
    groups[axis] = groupCount;
    threads[axis] = threadCount;
  }

  public void setDynamicSharedBytes(int sizeBytes) {
    dynamicSharedBytes = sizeBytes;
  }

  @Override
  public long argumentsAddress() {
    return argumentsAddress;
  }

  @Override
  public int argumentsBytes() {
    return argumentsBytes;
  }

  @Override
  public int groups(int axis) {
    return groups[axis];
  }

  @Override
  public int threads(int axis) {
    return threads[axis];
  }

  @Override
  public int dynamicSharedBytes() {
    return dynamicSharedBytes;
  }
}
