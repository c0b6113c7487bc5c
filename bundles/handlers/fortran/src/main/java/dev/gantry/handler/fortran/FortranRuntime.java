package dev.gantry.handler.fortran;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.ProgramLibrary;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The copy of flang's runtime that the program has, with the program's units and buffers. */
final class FortranRuntime {
  private static final String PREFIX = "_FortranA";
  private static final int ALL_EXCEPTIONS = 0x3D;

  private final ProgramLibrary library =
      ProgramLibrary.defining(PREFIX + "ioOutputDescriptor")
          .orElseThrow(
              () ->
                  new OffloadException(
                      ErrorCode.NOT_FOUND,
                      "the program does not export flang's runtime; link it with gantry fc"));
  private final Map<String, NativeFunction> functions = new ConcurrentHashMap<>();

  /** Decodes what may not end in a zero. */
  static String text(MemorySegment bytes) {
    return new String(bytes.toArray(ValueLayout.JAVA_BYTE), StandardCharsets.UTF_8);
  }

  /** Calls a function of flang/Runtime/io-api.h. */
  long io(String name, long... arguments) {
    return functions.computeIfAbsent(name, _ -> function("io" + name)).callWith(arguments);
  }

  void stop(@Nullable MemorySegment text, int code, boolean isError, boolean quiet) {
    NativeFunction stop = function(text == null ? "StopStatement" : "StopStatementText");
    // STOP lists the floating-point exceptions of its thread, and this one's are not the kernel's.
    NativeFunction.libc("feclearexcept").call(ALL_EXCEPTIONS);
    if (text == null) {
      stop.call(code, isError ? 1 : 0, quiet ? 1 : 0);
    } else {
      stop.call(text.address(), text.byteSize(), isError ? 1 : 0, quiet ? 1 : 0, 0, 0);
    }
  }

  private NativeFunction function(String name) {
    return new NativeFunction(library.address(PREFIX + name));
  }
}
