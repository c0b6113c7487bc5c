package dev.gantry.container;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.api.OpenMpLibraries;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.concurrent.Backoff;
import dev.gantry.core.observe.Log;
import dev.gantry.spi.ffi.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;

/** The OpenMP libraries of one bundle. */
@Component(scope = ServiceScope.BUNDLE)
public final class BundleLibraries implements OpenMpLibraries {
  private static final long CALL_LIMIT_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final JoinedRuntime runtime;
  private final Log log;

  /** A call through one of its symbols keeps it from being closed. */
  private final Arena loaded = Arena.ofShared();

  @Activate
  public BundleLibraries(@Reference JoinedRuntime runtime, @Reference DeviceRegistry registry) {
    this.runtime = runtime;
    log = registry.log();
  }

  @Override
  public SymbolLookup load(Path library) {
    if (!loaded.scope().isAlive()) {
      throw new OffloadException(
          ErrorCode.INVALID_NULL_HANDLE, "this OpenMpLibraries service has been released");
    }
    runtime.join();
    Path file = library.toAbsolutePath();
    // Java's own loading gives no reason, and leaves a missing function to end the process later.
    long checked = JoinedRuntime.openOrThrow(file, false);
    try {
      return SymbolLookup.libraryLookup(file, loaded);
    } finally {
      NativeFunction.libc("dlclose").call(checked);
    }
  }

  @Deactivate
  void unload() {
    long start = System.nanoTime();
    for (int attempt = 0;
        System.nanoTime() - start < CALL_LIMIT_NANOS;
        attempt = Backoff.pause(attempt)) {
      try {
        loaded.close();
        return;
      } catch (IllegalStateException stillCalled) {
        // It is tried again.
      }
    }
    log.warning(
        "a bundle has stopped during a call into its OpenMP library, which therefore stays loaded");
  }
}
