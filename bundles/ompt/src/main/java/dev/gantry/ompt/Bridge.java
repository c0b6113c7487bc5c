package dev.gantry.ompt;

import dev.gantry.driver.kit.VendorLibrary;
import dev.gantry.spi.ffi.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/** One C tool's own copy of the library that speaks OMPT. It is never unloaded. */
final class Bridge {
  private final VendorLibrary library = VendorLibrary.inBundle(Bridge.class, "libgantry-ompt.so");
  private final NativeFunction deliver = library.function("gantry_ompt_deliver");

  // Found now, as another thread may hold the dynamic loader's lock when the program ends.
  private final NativeFunction finalizeTool = library.function("gantry_ompt_finalize");
  private final @Nullable NativeFunction programCall;

  /** Takes {@link Host#programCall}. */
  Bridge(@Nullable NativeFunction programCall) {
    this.programCall = programCall;
  }

  /** Serves libomp's tool, given the address of its {@code struct tool_source}. */
  void follow(long source) {
    library.function("gantry_ompt_follow").call(source);
  }

  /** Starts a tool by its {@code ompt_start_tool}, and returns whether it wants to run. */
  boolean start(long startTool, int hostNumber) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment request = arena.allocateFrom(ValueLayout.JAVA_LONG, startTool, hostNumber, 0);
      callAsProgram(library.function("gantry_ompt_start"), request.address());
      return request.getAtIndex(ValueLayout.JAVA_LONG, 2) != 0;
    }
  }

  void deliver(long event) {
    callAsProgram(deliver, event);
  }

  void finalizeTool() {
    callAsProgram(finalizeTool, 0);
  }

  private void callAsProgram(NativeFunction function, long argument) {
    if (programCall == null) {
      function.call(argument);
    } else {
      programCall.call(function.address(), argument);
    }
  }
}
