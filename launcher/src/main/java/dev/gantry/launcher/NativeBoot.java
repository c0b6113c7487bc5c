package dev.gantry.launcher;

import dev.gantry.abi.Upcall;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import java.util.Map;
import java.util.function.LongSupplier;

/** What the C library calls, through JNI, once it has created the JVM. */
public final class NativeBoot {
  private NativeBoot() {}

  /**
   * Starts the platform and returns the address of its entry point, or 0 after saying why not.
   *
   * @param programCall the C function that runs device code as the program's own
   * @param prepareToEnd the C function to call before a kernel ends the program
   */
  public static long start(long programCall, long prepareToEnd) {
    System.setOut(System.err);
    // Linking takes about as long as the framework's start, and needs none of it.
    Thread.ofPlatform().name("gantry-link").daemon().start(NativeBoot::link);
    try {
      return new Platform(
              BundleJars.ofInstallation(),
              Map.of(
                  "dev.gantry.program.call",
                  Long.toString(programCall),
                  "dev.gantry.program.end",
                  Long.toString(prepareToEnd)))
          .withPlugins()
          .withControl()
          .service(LongSupplier.class, "abi")
          .getAsLong();
    } catch (RuntimeException | LinkageError failure) {
      Subcommands.printError(failure);
      return 0;
    }
  }

  private static void link() {
    try {
      Upcall.address();
      NativeMemory.getLong(NativeFunction.libc("getpid").address());
    } catch (LinkageError incomplete) {
      // The framework meets the same fault, and reports it.
    }
  }
}
