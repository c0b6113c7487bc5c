package dev.gantry.driver.support;

import dev.gantry.spi.Commands;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Arrays;

/** A copy of a launch, for use after the call that passed it. */
public final class SavedLaunch implements Launch {
  private final MemorySegment arguments;
  private final int[] groups = new int[3];
  private final int[] threads = new int[3];
  private final int dynamicSharedBytes;

  public SavedLaunch(Launch launch) {
    arguments =
        Arena.ofAuto()
            .allocate(launch.argumentsBytes(), Long.BYTES)
            .copyFrom(NativeMemory.segment(launch.argumentsAddress(), launch.argumentsBytes()));
    Arrays.setAll(groups, launch::groups);
    Arrays.setAll(threads, launch::threads);
    dynamicSharedBytes = launch.dynamicSharedBytes();
  }

  public void submitTo(Commands commands, Kernel kernel) {
    try {
      commands.launch(kernel, this);
    } finally {
      Reference.reachabilityFence(arguments);
    }
  }

  @Override
  public long argumentsAddress() {
    return arguments.address();
  }

  @Override
  public int argumentsBytes() {
    return (int) arguments.byteSize();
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
