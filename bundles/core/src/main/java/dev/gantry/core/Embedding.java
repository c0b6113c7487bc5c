package dev.gantry.core;

import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.ffi.ProgramLibrary;
import org.osgi.framework.BundleContext;

/** Whose process the runtime is in: a native program's, or the JVM's own. */
public final class Embedding {
  /**
   * A framework property that the C library sets in a native program: the address of a function
   * that runs code as the program's own.
   */
  public static final String PROGRAM_CALL = "dev.gantry.program.call";

  private static final int BY_LINE = 1;

  private Embedding() {}

  /**
   * Kernels print through the C library. In the JVM's own process nobody flushes that, so their
   * lines would reach a pipe or a file only at the end.
   */
  public static void showOutputByLine(BundleContext context) {
    if (context.getProperty(PROGRAM_CALL) == null) {
      long stdout =
          NativeMemory.getLong(ProgramLibrary.defining("stdout").orElseThrow().address("stdout"));
      NativeFunction.libc("setvbuf").call(stdout, 0, BY_LINE, 0, 0, 0);
    }
  }
}
