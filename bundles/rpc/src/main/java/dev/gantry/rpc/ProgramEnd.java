package dev.gantry.rpc;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.spi.ffi.NativeFunction;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;

/** Ends a native program while its kernel waits. A Java process is never ended. */
final class ProgramEnd {
  /** A framework property that the C library sets: the address of its function for this. */
  private static final String PREPARE = "dev.gantry.program.end";

  private final @Nullable NativeFunction prepare;
  private final NativeFunction exit = NativeFunction.libc("exit");
  private final DeviceRegistry registry;

  ProgramEnd(BundleContext context, DeviceRegistry registry) {
    String address = context.getProperty(PREPARE);
    prepare = address == null ? null : new NativeFunction(Long.parseLong(address));
    this.registry = registry;
  }

  /** Only the first thread returns; the others wait for it to end the process. */
  void prepare(String reason) {
    if (prepare == null) {
      throw new OffloadException(ErrorCode.UNKNOWN, reason);
    }
    prepare.call(0);
    registry.endProgram();
  }

  /** Reports a failure and ends with status 1, or returns if this is a Java process. */
  void failIfNative(OffloadException failure) {
    if (prepare != null) {
      prepare.call(0);
      registry.log().error(failure);
      registry.endProgram();
      exit.call(1);
    }
  }
}
