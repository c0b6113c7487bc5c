package dev.gantry.openmp.mapping;

import dev.gantry.MemoryKind;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.memory.SizeClasses;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A device's copies of the tables that describe derived types. flang maps a descriptor with the
 * host's address of its type's table, which a kernel follows to assign, allocate or print the
 * array. The copies stay until the device closes.
 */
final class FortranTypes {
  private final Map<Long, Long> copies = new ConcurrentHashMap<>();

  boolean has(long hostType) {
    return copies.containsKey(hostType);
  }

  /** Returns the device's address for the table at a host address, which it {@link #has}. */
  long onDevice(long hostType) {
    return Objects.requireNonNull(copies.get(hostType));
  }

  /** Copies a table to the device. The caller does not hold the data environment's lock. */
  synchronized void send(long hostType, OpenDevice device) {
    if (has(hostType)) {
      return;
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
  }

  /** For when host addresses may get another meaning. The caller holds the environment's lock. */
  void forget() {
    copies.clear();
  }

  /**
   * Returns the address of the word that names a derived type, if a descriptor of one starts at a
   * pointer and ends within a mapping that has a copy. Otherwise returns 0.
   */
  static long typeWordIn(Mapping holder, long pointer) {
    long limit = holder.hostEnd;
    if (holder.is(Mapping.NO_COPY)
        || pointer < holder.hostBegin
        || limit - pointer <= Descriptor.HEAD_BYTES
        || !Descriptor.namesDerivedType(pointer)) {
      return 0;
    }
    long word = Descriptor.addendum(pointer);
    return word + Long.BYTES <= limit && NativeMemory.getLong(word) != 0 ? word : 0;
  }
}
