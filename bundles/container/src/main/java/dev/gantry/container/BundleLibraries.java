package dev.gantry.container;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.api.OpenMpLibraries;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.concurrent.Backoff;
import dev.gantry.core.tenant.Tenant;
import dev.gantry.openmp.BundlePrograms;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.ComponentContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;

/** The OpenMP libraries of one bundle. */
@Component(scope = ServiceScope.BUNDLE)
public final class BundleLibraries implements OpenMpLibraries {
  private static final long CALL_LIMIT_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final BundleContext context;
  private final JoinedRuntime runtime;
  private final Tenant tenant;
  private final BundlePrograms.Program program;

  /** A call through one of its symbols keeps it from being closed. */
  private final Arena loaded = Arena.ofShared();

  /**
   * Its own copies of files that others have loaded, by the originals. Guarded by the runtime's
   * monitor.
   */
  private final Map<Path, Path> copies = new HashMap<>();

  @Activate
  public BundleLibraries(
      ComponentContext component,
      @Reference JoinedRuntime runtime,
      @Reference BundlePrograms programs,
      @Reference DeviceRegistry registry) {
    context = component.getBundleContext();
    this.runtime = runtime;
    tenant = registry.tenants().admit(component.getUsingBundle(), context);
    program = programs.begin(component.getUsingBundle(), tenant, runtime::codeAround);
  }

  @Override
  public SymbolLookup load(Path library) {
    return program.loading(
        () -> {
          synchronized (runtime) {
            runtime.join();
            Path file = ownFile(library.toAbsolutePath());
            // Java's own loading gives no reason, and leaves a missing function to end the process
            // later.
            long checked = JoinedRuntime.openOrThrow(file, false);
            try {
              if (!program.owns(JoinedRuntime.addressIn(checked))) {
                program.own(JoinedRuntime.addressIn(checked));
              }
              return whileLoaded(SymbolLookup.libraryLookup(file, loaded));
            } finally {
              JoinedRuntime.close(checked);
            }
          }
        });
  }

  @Override
  public MethodHandle function(MemorySegment address, FunctionDescriptor signature) {
    if (!address.isNative() || !program.owns(address.address())) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT, "the function is in no library that this bundle has loaded");
    }
    return new GuardedFunction(runtime, program, address, signature).handle();
  }

  @Deactivate
  void stop() {
    tenant.stop(this::unload);
  }

  /** The JDK's lookup would crash once its library is unloaded. */
  private SymbolLookup whileLoaded(SymbolLookup symbols) {
    return name -> {
      synchronized (loaded) {
        if (!loaded.scope().isAlive()) {
          throw new OffloadException(
              ErrorCode.INVALID_NULL_HANDLE, "this OpenMpLibraries service has been released");
        }
        return symbols.find(name);
      }
    };
  }

  /** The loader would give two bundles one library, with one set of variables. */
  private Path ownFile(Path file) {
    Path copy = copies.get(file);
    long address = copy == null ? JoinedRuntime.addressInLoaded(file) : 0;
    if (address != 0 && !program.owns(address)) {
      try {
        Path folder =
            Files.createDirectories(context.getDataFile("libraries").toPath().toAbsolutePath());
        copy = Files.createTempDirectory(folder, "").resolve(file.getFileName());
        copies.put(file, Files.copy(file, copy));
      } catch (IOException failure) {
        throw new OffloadException(
            ErrorCode.HOST_IO,
            "cannot copy " + file + ", which another bundle has loaded: " + failure,
            failure);
      }
    }
    return copy != null ? copy : file;
  }

  /** The libraries go first where they can, as their destructors may offload. */
  private void unload() {
    boolean unloaded = unloadUnlessCalled();
    program.end();
    if (unloaded || unloadUnlessCalled()) {
      program.forget();
    } else {
      tenant.report(
          "it has stopped during a call into its OpenMP library, which therefore stays loaded");
    }
    for (Path copy : copies.values()) {
      copy.toFile().delete();
      copy.toFile().getParentFile().delete();
    }
  }

  private boolean unloadUnlessCalled() {
    long start = System.nanoTime();
    for (int attempt = 0;
        System.nanoTime() - start < CALL_LIMIT_NANOS;
        attempt = Backoff.pause(attempt)) {
      try {
        synchronized (loaded) {
          loaded.close();
        }
        return true;
      } catch (IllegalStateException stillCalled) {
        // It is tried again.
      }
    }
    return false;
  }
}
