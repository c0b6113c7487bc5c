package dev.gantry.core.program;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.observe.Meter;
import dev.gantry.spi.Launch;
import java.util.Arrays;

/** A reusable {@link Launch}. One thread uses it at a time. */
public final class LaunchBlock implements Launch, Meter.Owned {
  private static final long MAX_GROUPS = 1L << 48;

  private final int[] groups = {1, 1, 1};
  private final int[] threads = {1, 1, 1};
  private long argumentsAddress;
  private int argumentsBytes;
  private int dynamicSharedBytes;
  private String owner = "";

  public void setOwner(String tenantName) {
    owner = tenantName;
  }

  @Override
  public String owner() {
    return owner;
  }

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

  /** Throws unless the device can run a launch of this shape. */
  public void requireFit(DeviceInfo device) {
    long maxThreads = device.property(DeviceProperty.MAX_THREADS_PER_GROUP);
    long maxSharedBytes = device.property(DeviceProperty.SHARED_BYTES_PER_GROUP);
    double threadCount = 1;
    double groupCount = 1;
    for (int axis = 0; axis < 3; axis++) {
      threadCount *= Math.max(threads[axis], 0);
      groupCount *= Math.max(groups[axis], 0);
    }
    if (groupCount < 1
        || groupCount > MAX_GROUPS
        || threadCount < 1
        || threadCount > maxThreads
        || dynamicSharedBytes < 0
        || dynamicSharedBytes > maxSharedBytes) {
      throw new OffloadException(
          ErrorCode.INVALID_SIZE,
          device.uid()
              + " cannot run "
              + Arrays.toString(groups)
              + " groups of "
              + Arrays.toString(threads)
              + " threads that share "
              + dynamicSharedBytes
              + " bytes: it takes at least one group, of 1 to "
              + maxThreads
              + " threads that share up to "
              + maxSharedBytes
              + " bytes");
    }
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
