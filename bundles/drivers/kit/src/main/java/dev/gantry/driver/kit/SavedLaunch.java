package dev.gantry.driver.kit;

import dev.gantry.spi.Commands;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;

/** A copy of a launch, for use after the call that passed it. */
public final class SavedLaunch extends MutableLaunch {
  private final MemorySegment arguments;

  /** Copies the shape and the arguments. */
  public SavedLaunch(Launch launch) {
    arguments =
        Arena.ofAuto()
            .allocate(launch.argumentsBytes(), Long.BYTES)
            .copyFrom(NativeMemory.segment(launch.argumentsAddress(), launch.argumentsBytes()));
    setArguments(arguments.address(), launch.argumentsBytes());
    for (int axis = 0; axis < 3; axis++) {
      setAxis(axis, launch.groups(axis), launch.threads(axis));
    }
    setDynamicSharedBytes(launch.dynamicSharedBytes());
  }

  /** Launches a kernel with it, and keeps the copied arguments alive meanwhile. */
  public void submitTo(Commands commands, Kernel kernel) {
    try {
      commands.launch(kernel, this);
    } finally {
      Reference.reachabilityFence(arguments);
    }
  }
}
