package dev.gantry.container;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/**
 * Puts Gantry's libomptarget into this process and connects it to the runtime's bundles. A library
 * that is loaded afterwards finds it by its soname. It is never unloaded.
 */
@Component(service = JoinedRuntime.class)
public final class JoinedRuntime {
  private static final String SONAME = "libomptarget.so.22.1";
  private static final String BOTH_RUNTIMES = "libgantry-openmp.so";

  private static final int NOW = 0x2;
  private static final int ONLY_IF_LOADED = 0x4;
  private static final int GLOBAL = 0x100;
  private static final int MAX_LIBRARIES = 1024;

  /** Where {@code struct link_map} has {@code l_ld}. */
  private static final int DYNAMIC_SECTION = 16;

  private final BundleContext context;
  private final ServiceReference<LongSupplier> entryPoints;
  private boolean joined;

  /** The loader's handle of libomptarget, once that is loaded. */
  private volatile long library;

  @Activate
  public JoinedRuntime(
      BundleContext context,
      @Reference(
              service = LongSupplier.class,
              target = "(component.name=dev.gantry.abi.EntryPoints)")
          ServiceReference<LongSupplier> entryPoints) {
    this.context = context;
    this.entryPoints = entryPoints;
  }

  synchronized void join() {
    if (joined) {
      return;
    }
    long loaded = open(SONAME, NOW | ONLY_IF_LOADED);
    library = loaded != 0 ? loaded : unpackAndOpen();
    long function = find(library, "gantry_join");
    if (function == 0) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED,
          "this process has loaded another "
              + SONAME
              + " already; load OpenMP libraries only through the OpenMpLibraries service");
    }
    joined =
        new NativeFunction(function)
                .call(
                    context.getService(entryPoints).getAsLong(),
                    (Long) entryPoints.getProperty(Constants.SERVICE_ID))
            != 0;
    if (!joined) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED,
          "libomptarget cannot find this JVM, whose library was not loaded with RTLD_GLOBAL");
    }
  }

  /** Finds a function of the C library's, once that has joined. */
  NativeFunction function(String name) {
    long address = find(library, name);
    if (address == 0) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED,
          "this process has the libomptarget of an earlier Gantry; restart it");
    }
    return new NativeFunction(address);
  }

  /** Returns the begin and end of the library that has an address, and of each that it needs. */
  long[] codeAround(long address) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment ranges = arena.allocate(ValueLayout.JAVA_LONG, 2L * MAX_LIBRARIES);
      long count = function("gantry_list_code").call(address, ranges.address(), MAX_LIBRARIES);
      return ranges.asSlice(0, 2 * count * Long.BYTES).toArray(ValueLayout.JAVA_LONG);
    }
  }

  /** Returns an address in a library. The loader's handle is its public record of that. */
  static long addressIn(long handle) {
    return NativeMemory.getLong(handle + DYNAMIC_SECTION);
  }

  /** Likewise for a file, or 0 if it is not loaded. */
  static long addressInLoaded(Path file) {
    long handle = open(file.toString(), NOW | ONLY_IF_LOADED);
    long address = handle == 0 ? 0 : addressIn(handle);
    if (handle != 0) {
      close(handle);
    }
    return address;
  }

  static void close(long handle) {
    NativeFunction.libc("dlclose").call(handle);
  }

  /** Loads a library with all its symbols bound, or throws the loader's reason. */
  static long openOrThrow(Path library, boolean forAll) {
    NativeFunction lastError = NativeFunction.libc("dlerror"); // Looking it up would clear it.
    long handle = open(library.toString(), NOW | (forAll ? GLOBAL : 0));
    if (handle == 0) {
      long reason = lastError.call(0);
      throw new OffloadException(
          ErrorCode.INVALID_BINARY,
          "cannot load " + library + (reason == 0 ? "" : ": " + NativeMemory.getString(reason)));
    }
    return handle;
  }

  private long unpackAndOpen() {
    Path folder = context.getDataFile("native").toPath().toAbsolutePath();
    try {
      Files.createDirectories(folder);
      for (String name : List.of(SONAME, BOTH_RUNTIMES)) {
        try (InputStream content =
            Objects.requireNonNull(JoinedRuntime.class.getResourceAsStream(name))) {
          Files.copy(content, folder.resolve(name), StandardCopyOption.REPLACE_EXISTING);
        }
      }
    } catch (IOException failure) {
      throw new OffloadException(
          ErrorCode.HOST_IO, "cannot unpack libomptarget into " + folder + ": " + failure, failure);
    }
    return openOrThrow(folder.resolve(BOTH_RUNTIMES), true);
  }

  private static long open(String name, int flags) {
    try (Arena arena = Arena.ofConfined()) {
      return NativeFunction.libc("dlopen").call(arena.allocateFrom(name).address(), flags);
    }
  }

  private static long find(long handle, String name) {
    try (Arena arena = Arena.ofConfined()) {
      return NativeFunction.libc("dlsym").call(handle, arena.allocateFrom(name).address());
    }
  }
}
