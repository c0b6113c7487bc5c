package dev.gantry.spi;

import java.lang.foreign.MemorySegment;

/**
 * Compiled device code.
 *
 * @param triple the LLVM target triple, or empty where the container did not say
 * @param arch the chip, such as {@code sm_90}, or empty for any
 * @param bytes the code in the target's own format; valid only during the call that receives it
 */
public record DeviceImage(String triple, String arch, MemorySegment bytes) {
  /** Names the target for a message. */
  public String target() {
    String name = triple.isEmpty() ? "an unnamed target" : triple;
    return arch.isEmpty() ? name : name + " (" + arch + ")";
  }
}
