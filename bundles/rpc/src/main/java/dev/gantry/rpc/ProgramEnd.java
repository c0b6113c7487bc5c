package dev.gantry.rpc;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.Log;
import dev.gantry.spi.ffi.NativeFunction;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;

/** Ends a native program while its kernel waits. A Java process is never ended. */
final class ProgramEnd {
  /** A framework property that the C library sets: the address of its function for this. */
  private static final String PREPARE = "dev.gantry.program.end";

  private final @Nullable NativeFunction prepare;
  private final NativeFunction exit = NativeFunction.libc("exit");
  private final Log log;

  ProgramEnd(BundleContext context, Log log) {
    String address = context.getProperty(PREPARE);
    prepare = address == null ? null : new NativeFunction(Long.parseLong(address));
    this.log = log;
  }

  /** Only the first thread returns; the others wait for it to end the process. */
  void prepare(String reason) {
    if (prepare == null) {
      throw new OffloadException(ErrorCode.UNKNOWN, reason);
    }
    prepare.call(0);
  }

  /** Reports a failure and ends with status 1, or returns if this is a Java process. */
  void failIfNative(OffloadException failure) {
    if (prepare != null) {
      prepare.call(0);
      log.error(failure);
      exit.call(1);
    }
  }
}
