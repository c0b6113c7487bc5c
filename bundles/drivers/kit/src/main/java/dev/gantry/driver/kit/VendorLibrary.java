package dev.gantry.driver.kit;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.internal.MemoryFile;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** A vendor's shared library. It is never unloaded, since it has threads and exit handlers. */
public final class VendorLibrary {
  private static final int RESOLVE_NOW = 2;

  private final String name;
  private final long handle;

  /**
   * Opens it by the dynamic loader's search, or throws the loader's reason.
   *
   * @param name its soname or path
   * @param provider what the user would have to install, for that message
   */
  public VendorLibrary(String name, String provider) {
    this.name = name;
    NativeFunction lastError = NativeFunction.libc("dlerror");
    try (Arena arena = Arena.ofConfined()) {
      handle = NativeFunction.libc("dlopen").call(arena.allocateFrom(name).address(), RESOLVE_NOW);
      long reason = handle == 0 ? lastError.call(0) : 0;
      if (handle == 0) {
        throw new OffloadException(
            ErrorCode.NOT_FOUND,
            provider
                + " is not installed, or cannot be loaded ("
                + (reason == 0 ? name : NativeMemory.getString(reason))
                + ")");
      }
    }
  }

  /** Opens a driver's own library, which stands beside a class in its bundle. */
  public static VendorLibrary inBundle(Class<?> owner, String name) {
    return fromBytes(name, contentOf(owner, name));
  }

  /**
   * Likewise for one without state, of which a process needs only one copy however often its bundle
   * is updated. The loader knows that by its path, which a system property carries between
   * versions.
   */
  public static VendorLibrary statelessInBundle(Class<?> owner, String name) {
    byte[] content = contentOf(owner, name);
    CRC32 sum = new CRC32();
    sum.update(content);
    String key = "dev.gantry.loaded." + name + "." + content.length + "." + sum.getValue();
    String path = System.getProperty(key);
    VendorLibrary library = path == null ? fromBytes(name, content) : new VendorLibrary(path, name);
    System.setProperty(key, library.name);
    return library;
  }

  private static byte[] contentOf(Class<?> owner, String name) {
    try (InputStream resource = owner.getResourceAsStream(name)) {
      return resource.readAllBytes();
    } catch (IOException failure) {
      throw new OffloadException(
          ErrorCode.HOST_IO, "cannot read " + name + " from its bundle", failure);
    }
  }

  private static VendorLibrary fromBytes(String name, byte[] content) {
    try (MemoryFile file = new MemoryFile(name);
        Arena arena = Arena.ofConfined()) {
      file.write(arena.allocateFrom(ValueLayout.JAVA_BYTE, content), 0);
      return new VendorLibrary(file.uniquePath(), name + ", which needs /proc and memfd_create,");
    }
  }

  /** Returns a function, or null if the library lacks it. */
  public @Nullable NativeFunction find(String symbol) {
    try (Arena arena = Arena.ofConfined()) {
      long address =
          NativeFunction.libc("dlsym").call(handle, arena.allocateFrom(symbol).address());
      return address == 0 ? null : new NativeFunction(address);
    }
  }

  /** Returns a function, or throws that the library is too old. */
  public NativeFunction function(String symbol) {
    NativeFunction function = find(symbol);
    if (function == null) {
      throw new OffloadException(ErrorCode.UNSUPPORTED, name + " is too old: it lacks " + symbol);
    }
    return function;
  }
}
