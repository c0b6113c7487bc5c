package dev.gantry.container;

import dev.gantry.openmp.BundlePrograms;
import dev.gantry.spi.ffi.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Calls a library's function through the C library's guard, by which a failed construct can leave
 * it.
 */
final class GuardedFunction {
  /** The size of the C library's {@code struct guard}. */
  private static final int GUARD_BYTES = 9 * Long.BYTES;

  private final BundlePrograms.Program program;
  private final NativeFunction begin;
  private final NativeFunction end;
  private final long address;
  private final MethodType type;

  /** Takes the arguments as an array. */
  private final MethodHandle entry;

  GuardedFunction(
      JoinedRuntime runtime,
      BundlePrograms.Program program,
      MemorySegment function,
      FunctionDescriptor signature) {
    this.program = program;
    begin = runtime.function("gantry_guard_begin");
    end = runtime.function("gantry_guard_end");
    address = function.address();
    // The function ignores a further argument, which keeps its library loaded during the call.
    MethodHandle longer =
        Linker.nativeLinker()
            .downcallHandle(
                MemorySegment.ofAddress(runtime.function("gantry_guard_entry").address()),
                signature.appendArgumentLayouts(ValueLayout.ADDRESS));
    MethodHandle call =
        MethodHandles.insertArguments(longer, longer.type().parameterCount() - 1, function);
    type = call.type();
    entry = call.asType(type.generic()).asSpreader(Object[].class, type.parameterCount());
  }

  MethodHandle handle() {
    try {
      return MethodHandles.lookup()
          .bind(this, "call", MethodType.methodType(Object.class, Object[].class))
          .asCollector(Object[].class, type.parameterCount())
          .asType(type);
    } catch (ReflectiveOperationException impossible) {
      throw new LinkageError("GuardedFunction.call has changed", impossible);
    }
  }

  /** Nothing blocks between the guard's begin and end, so a virtual thread stays on its carrier. */
  @SuppressWarnings("UnusedMethod") // The handle calls it.
  private Object call(Object[] arguments) throws Throwable {
    program.beginCall();
    try (Arena arena = Arena.ofConfined()) {
      begin.call(arena.allocate(GUARD_BYTES, Long.BYTES).address(), address);
      try {
        return (Object) entry.invokeExact(arguments);
      } finally {
        end.call(0);
      }
    } finally {
      program.endCall();
    }
  }
}
