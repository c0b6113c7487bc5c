package dev.gantry.tool.check;

import dev.gantry.driver.kit.VendorLibrary;
import dev.gantry.spi.ffi.NativeFunction;

/** The checker's C library. Its sources say what each function does. */
final class Library {
  // The layout of the memory that the program shares with the workers, as in shared.h.
  static final long DEVICES_BEGIN = 0x3000_0000_0000L;
  static final long AREA_BYTES = 1L << 43;
  static final long DEVICE_BYTES = 1L << 37;
  static final long IMAGES_BYTES = 1L << 34;
  static final long COMMON_BEGIN = DEVICES_BEGIN + 3 * AREA_BYTES;
  static final int MAX_DEVICES = (int) (AREA_BYTES / DEVICE_BYTES);
  static final int MAX_ARGUMENT_BYTES = 1022 * Long.BYTES;

  /** How a host range has come by its copy. */
  enum Pairing {
    MAPPED(0),
    DECLARED(1),
    ASSOCIATED(2);

    final int code;

    Pairing(int code) {
      this.code = code;
    }
  }

  private static final VendorLibrary LIBRARY =
      VendorLibrary.inBundle(Library.class, "libgantry-check.so");

  static final NativeFunction START = function("start");
  static final NativeFunction AWAIT_QUESTION = function("await_question");
  static final NativeFunction ANSWER = function("answer");
  static final NativeFunction LOCATE = function("locate");
  static final NativeFunction WATCH_STACK = function("watch_stack");
  static final NativeFunction HAS_HOOKS = function("has_hooks");

  static final NativeFunction SPAWN = function("spawn");
  static final NativeFunction LOAD = function("load");
  static final NativeFunction UNLOAD = function("unload");
  static final NativeFunction LAUNCH = function("launch");
  static final NativeFunction FETCH = function("fetch");
  static final NativeFunction STOP = function("stop");

  static final NativeFunction ALLOCATED = function("allocated");
  static final NativeFunction FREED = function("freed");
  static final NativeFunction WRITTEN = function("written");
  static final NativeFunction ATTACHED = function("attached");
  static final NativeFunction MOVED = function("moved");
  static final NativeFunction DECLARED = function("declared");
  static final NativeFunction PAIR = function("pair");
  static final NativeFunction UNPAIR = function("unpair");
  static final NativeFunction SENDING = function("sending");
  static final NativeFunction RETURNED = function("returned");
  static final NativeFunction FETCHED = function("fetched");
  static final NativeFunction COMPARE = function("compare");

  static final NativeFunction WATCH_HOST = function("watch_host");
  static final NativeFunction HOST_ACCESS = function("host_access");
  static final NativeFunction BYTES_LEFT = function("bytes_left");
  static final NativeFunction HOLD = function("hold");
  static final NativeFunction LET_GO = function("let_go");
  static final NativeFunction LINGER = function("linger");

  private Library() {}

  /** Reads a function's result of the type {@code bool}. */
  static boolean isTrue(long result) {
    return (byte) result != 0;
  }

  static boolean isOnDevice(long address) {
    return address >= DEVICES_BEGIN && address < DEVICES_BEGIN + AREA_BYTES;
  }

  static boolean isShared(long address) {
    return address >= DEVICES_BEGIN && address < COMMON_BEGIN + DEVICE_BYTES;
  }

  /** Returns the index of the worker whose memory has an address. */
  static int workerOf(long deviceAddress) {
    return (int) ((deviceAddress - DEVICES_BEGIN) / DEVICE_BYTES);
  }

  private static NativeFunction function(String name) {
    return LIBRARY.function("gantry_check_".concat(name));
  }
}
