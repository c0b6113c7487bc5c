package dev.gantry.driver.host;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.NativeFunction;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;

/** The driver's small C library, loaded from inside the bundle and never unloaded. */
final class Helper {
  private static final int BIND_NOW = 2;
  private static final int CONSTANTS = 256;
  private static final int CONSTANT_BYTES = 8;
  private static final NativeFunction DLSYM = NativeFunction.libc("dlsym");
  private static final long LIBRARY = load();

  static final NativeFunction LAUNCH = new NativeFunction(symbol(LIBRARY, "gantry_host_launch"));
  static final NativeFunction LAUNCH_EACH =
      new NativeFunction(symbol(LIBRARY, "gantry_host_launch_each"));
  static final NativeFunction OPEN = new NativeFunction(symbol(LIBRARY, "gantry_host_open"));
  static final NativeFunction CLOSE = new NativeFunction(symbol(LIBRARY, "gantry_host_close"));

  private Helper() {}

  /** Returns the address of a C function that returns this value. */
  static long constantFunction(int value) {
    if (value < 0 || value >= CONSTANTS) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED, "a host device cannot have the number " + value);
    }
    return symbol(LIBRARY, "gantry_host_constants") + (long) value * CONSTANT_BYTES;
  }

  /** Returns 0 if neither the library nor those that it needs have the symbol. */
  static long symbol(long library, String name) {
    try (Arena arena = Arena.ofConfined()) {
      return DLSYM.call(library, arena.allocateFrom(name).address());
    }
  }

  private static long load() {
    try (InputStream resource = Helper.class.getResourceAsStream("libgantry-host.so");
        MemoryFile file = new MemoryFile("gantry-host");
        Arena arena = Arena.ofConfined()) {
      file.write(arena.allocateFrom(ValueLayout.JAVA_BYTE, resource.readAllBytes()), 0);
      long library =
          NativeFunction.libc("dlopen")
              .call(arena.allocateFrom(file.uniquePath()).address(), BIND_NOW);
      if (library == 0) {
        throw new OffloadException(
            ErrorCode.HOST_IO,
            "cannot load code from memory; the host driver needs /proc and memfd_create");
      }
      return library;
    } catch (IOException failure) {
      throw new OffloadException(
          ErrorCode.HOST_IO, "cannot read the host driver's bundle", failure);
    }
  }
}
