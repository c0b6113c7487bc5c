package dev.gantry.abi.offload;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.memory.SizeClasses;
import dev.gantry.spi.ffi.NativeMemory;

/** The arguments of one call: an array of words on the C caller's stack. */
record Arguments(long address) {
  long word(int index) {
    return NativeMemory.getLong(address + (long) index * Long.BYTES);
  }

  long pointer(int index) {
    if (word(index) == 0) {
      throw new OffloadException(
          ErrorCode.INVALID_NULL_POINTER, "argument " + (index + 1) + " is a null pointer");
    }
    return word(index);
  }

  long size(int index) {
    if (word(index) < 0 || word(index) > SizeClasses.MAX_BYTES) {
      throw new OffloadException(
          ErrorCode.INVALID_SIZE,
          "a size of " + Long.toUnsignedString(word(index)) + " bytes is impossible");
    }
    return word(index);
  }

  static void putBoolean(long address, boolean value) {
    NativeMemory.fill(address, (byte) (value ? 1 : 0), 1);
  }
}
