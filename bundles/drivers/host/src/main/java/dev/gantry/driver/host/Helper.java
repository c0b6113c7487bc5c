package dev.gantry.driver.host;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.VendorLibrary;
import dev.gantry.spi.ffi.NativeFunction;
import java.lang.foreign.Arena;

/** The driver's small C library, loaded from inside the bundle and never unloaded. */
final class Helper {
  private static final int CONSTANTS = 256;
  private static final int CONSTANT_BYTES = 8;
  private static final NativeFunction DLSYM = NativeFunction.libc("dlsym");
  private static final VendorLibrary LIBRARY =
      VendorLibrary.statelessInBundle(Helper.class, "libgantry-host.so");

  static final NativeFunction LAUNCH = LIBRARY.function("gantry_host_launch");
  static final NativeFunction LAUNCH_EACH = LIBRARY.function("gantry_host_launch_each");
  static final NativeFunction OPEN = LIBRARY.function("gantry_host_open");
  static final NativeFunction CLOSE = LIBRARY.function("gantry_host_close");

  private Helper() {}

  /** Returns the address of a C function that returns this value. */
  static long constantFunction(int value) {
    if (value < 0 || value >= CONSTANTS) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED, "a host device cannot have the number " + value);
    }
    return LIBRARY.function("gantry_host_constants").address() + (long) value * CONSTANT_BYTES;
  }

  /** Returns 0 if neither the library nor those that it needs have the symbol. */
  static long symbol(long library, String name) {
    try (Arena arena = Arena.ofConfined()) {
      return DLSYM.call(library, arena.allocateFrom(name).address());
    }
  }
}
