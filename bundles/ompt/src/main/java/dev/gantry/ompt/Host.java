package dev.gantry.ompt;

import dev.gantry.core.Embedding;
import dev.gantry.core.events.ProgramStart;
import dev.gantry.spi.ffi.NativeFunction;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleReference;

/** What the runtime runs in: a container, or under the launcher a native or Java program. */
final class Host {
  private Host() {}

  /** The launcher has the runtime's bundles on the class path. */
  static boolean isContainer() {
    return Host.class.getClassLoader() instanceof BundleReference;
  }

  /** Returns the C function that runs code as a native program's own, or null in a Java process. */
  static @Nullable NativeFunction programCall(BundleContext context) {
    String address = context.getProperty(Embedding.PROGRAM_CALL);
    return address == null ? null : new NativeFunction(Long.parseLong(address));
  }

  /** Runs an action once there is a program to watch, which in a container is at once. */
  static void onceThereIsAProgram(ProgramStart program, Runnable action) {
    if (isContainer()) {
      action.run();
    } else {
      program.whenBegun(action);
    }
  }
}
