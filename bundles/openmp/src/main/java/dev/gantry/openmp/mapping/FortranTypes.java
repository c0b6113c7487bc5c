package dev.gantry.openmp.mapping;

import dev.gantry.MemoryKind;
import dev.gantry.core.OpenDevice;
import dev.gantry.core.SizeClasses;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;

/**
 * A device's copies of the tables that describe derived types. flang maps a descriptor with the
 * host's address of its type's table, which a kernel follows to assign, allocate or print the
 * array. The copies stay until the device closes. The data environment's lock guards this.
 */
final class FortranTypes {
  private final Map<Long, Long> copies = new HashMap<>();

  /** Returns the device's address for the table at a host address. */
  long onDevice(long hostType, OpenDevice device) {
    Long known = copies.get(hostType);
    if (known != null) {
      return known;
    }
    TypeTables tables = new TypeTables(hostType);
    long copy =
        device.pool(MemoryKind.DEVICE).allocate(SizeClasses.blockBytes(tables.sizeBytes(), 1));
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment content = arena.allocate(tables.sizeBytes(), Long.BYTES);
      tables.write(content.address(), copy);
      device.copyToDevice(copy, content.address(), content.byteSize());
    }
    copies.put(hostType, copy);
    return copy;
  }

  /** For when host addresses may get another meaning, or the device is another. */
  void forget() {
    copies.clear();
  }

  /**
   * Returns the address of the word that names a derived type, if a descriptor of one starts at a
   * pointer and ends by {@code limit}. Otherwise returns 0.
   */
  static long typeWordBehind(long pointer, long limit) {
    if (limit - pointer <= Descriptor.HEAD_BYTES || !Descriptor.namesDerivedType(pointer)) {
      return 0;
    }
    long word = Descriptor.addendum(pointer);
    return word + Long.BYTES <= limit && NativeMemory.getLong(word) != 0 ? word : 0;
  }
}
