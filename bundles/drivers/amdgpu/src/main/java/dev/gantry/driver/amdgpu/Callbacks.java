package dev.gantry.driver.amdgpu;

import dev.gantry.driver.kit.VendorLibrary;
import dev.gantry.spi.ffi.NativeFunction;

/**
 * The functions of callbacks.c. They are in C because ROCr keeps them after this bundle has gone.
 */
final class Callbacks {
  static final int MAX_COLLECTED = 255;

  private static final VendorLibrary LIBRARY =
      VendorLibrary.inBundle(Callbacks.class, "libgantry-amdgpu.so");

  static final long COLLECT = LIBRARY.function("collect").address();
  static final long QUEUE_ERROR = LIBRARY.function("note_queue_error").address();
  static final long SYSTEM_EVENT = LIBRARY.function("note_system_event").address();
  static final NativeFunction CALL_WIDE = LIBRARY.function("call_wide");
  static final NativeFunction NEW_FAULT_RECORD = LIBRARY.function("new_fault_record");
  static final NativeFunction PUBLISH = LIBRARY.function("publish");
  static final NativeFunction AWAIT_WRITES = LIBRARY.function("await_writes");

  private Callbacks() {}
}
