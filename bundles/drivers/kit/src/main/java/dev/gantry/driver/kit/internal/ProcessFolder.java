package dev.gantry.driver.kit.internal;

import dev.gantry.spi.ffi.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** This process's folder under /proc, by a path that debuggers and child processes can use too. */
public final class ProcessFolder {
  private static final int NUMBER_BYTES = 32;

  private ProcessFolder() {}

  /**
   * Returns a path that holds until the process ends. A native program's main thread may end early,
   * which empties the process's own folder, so the launcher names that of a thread which stays.
   */
  public static String path() {
    String ofLastingThread = System.getProperty("gantry.lasting.thread");
    if (ofLastingThread != null) {
      return "/proc/".concat(ofLastingThread);
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment number = arena.allocate(NUMBER_BYTES);
      NativeFunction.libc("readlink")
          .call(arena.allocateFrom("/proc/self").address(), number.address(), NUMBER_BYTES - 1);
      return "/proc/".concat(number.getString(0));
    }
  }
}
