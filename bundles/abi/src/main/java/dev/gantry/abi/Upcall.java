package dev.gantry.abi;

import dev.gantry.spi.ffi.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/**
 * The one C function through which the C library calls Java: an operation and five words in, one
 * word out. The stub is never freed, since C may call it at any time.
 */
public final class Upcall {
  /** Tells the C library to end the program; the message has been written. */
  static final long FATAL = Long.MIN_VALUE;

  private static final long STUB = link();

  private static volatile @Nullable EntryPoints calls;

  private Upcall() {}

  /**
   * Links the stub, which a launcher may do while the framework starts, and returns its address.
   */
  public static long address() {
    return STUB;
  }

  static void serve(@Nullable EntryPoints current) {
    calls = current;
  }

  @SuppressWarnings("UnusedMethod") // C calls it.
  private static long call(long operation, long a, long b, long c, long d, long e) {
    EntryPoints current = calls;
    if (current == null) {
      return Operation.STOPPED;
    }
    if (operation >>> Operation.CALLER_SHIFT != 0) {
      return current.callForBundle(operation, a, b, c, d, e);
    }
    try {
      return operation == Operation.OFFLOAD
          ? current.offload().call((int) a, b)
          : current.openMp.call((int) operation, a, b, c, d, e);
    } catch (Throwable failure) {
      return current.openMp.report((int) operation, a, failure);
    }
  }

  private static long link() {
    FunctionDescriptor signature = NativeFunction.signature();
    try {
      MethodHandle target =
          MethodHandles.lookup().findStatic(Upcall.class, "call", signature.toMethodType());
      return Linker.nativeLinker().upcallStub(target, signature, Arena.global()).address();
    } catch (ReflectiveOperationException impossible) {
      throw new LinkageError("Upcall.call has changed", impossible);
    }
  }
}
