package dev.gantry.spi.ffi;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Optional;

/**
 * A C function with integer or pointer parameters. All of up to six share one downcall stub, since
 * linking each distinct signature costs milliseconds of start-up. Cast the result to {@code int}
 * where C returns one: the upper half is undefined.
 */
public final class NativeFunction {
  private static final MethodHandle CALL = Linker.nativeLinker().downcallHandle(signature());

  private final MemorySegment function;

  /** Wraps the function at an address, which must stay loaded. */
  public NativeFunction(long address) {
    function = MemorySegment.ofAddress(address);
  }

  /** Finds a function of the C library, or throws {@link ErrorCode#NOT_FOUND}. */
  public static NativeFunction libc(String name) {
    Optional<MemorySegment> symbol = Linker.nativeLinker().defaultLookup().find(name);
    if (symbol.isEmpty()) {
      throw new OffloadException(ErrorCode.NOT_FOUND, "the C library has no function " + name);
    }
    return new NativeFunction(symbol.get().address());
  }

  /** Returns the one signature: six {@code long}s give a {@code long}. */
  public static FunctionDescriptor signature() {
    ValueLayout word = ValueLayout.JAVA_LONG;
    return FunctionDescriptor.of(word, word, word, word, word, word, word);
  }

  /** Returns the function's address. */
  public long address() {
    return function.address();
  }

  /** Calls a function of at most one parameter. */
  public long call(long a) {
    return call(a, 0, 0, 0, 0, 0);
  }

  /** Calls a function of two parameters. */
  public long call(long a, long b) {
    return call(a, b, 0, 0, 0, 0);
  }

  /** Calls a function of three parameters. */
  public long call(long a, long b, long c) {
    return call(a, b, c, 0, 0, 0);
  }

  /** Calls a function of up to six parameters; it ignores those that it does not have. */
  public long call(long a, long b, long c, long d, long e, long f) {
    try {
      return (long) CALL.invokeExact(function, a, b, c, d, e, f);
    } catch (Throwable failure) {
      throw OffloadException.from(failure);
    }
  }

  /** Calls a function of seven parameters. */
  public long call(long a, long b, long c, long d, long e, long f, long g) {
    try {
      return (long) Wide.DIRECT.invokeExact(function, a, b, c, d, e, f, g, 0L, 0L, 0L, 0L, 0L);
    } catch (Throwable failure) {
      throw OffloadException.from(failure);
    }
  }

  /** Calls a function of up to twelve parameters. */
  public long callWith(long... words) {
    if (words.length > Wide.PARAMETERS) {
      throw new IllegalArgumentException(words.length + " parameters are too many");
    }
    try {
      return (long) Wide.CALL.invokeExact(function, Arrays.copyOf(words, Wide.PARAMETERS));
    } catch (Throwable failure) {
      throw OffloadException.from(failure);
    }
  }

  /** Linked on first use. */
  private static final class Wide {
    static final int PARAMETERS = 12;
    static final MethodHandle DIRECT =
        Linker.nativeLinker()
            .downcallHandle(
                signature()
                    .appendArgumentLayouts(
                        signature().argumentLayouts().toArray(new MemoryLayout[0])));
    static final MethodHandle CALL = DIRECT.asSpreader(long[].class, PARAMETERS);
  }
}
