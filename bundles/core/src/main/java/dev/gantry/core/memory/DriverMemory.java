package dev.gantry.core.memory;

import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.spi.Pinning;
import org.jspecify.annotations.Nullable;

/** What memory needs of a device's current driver. The caller is inside the device's gate. */
public interface DriverMemory {
  long allocate(MemoryKind kind, long sizeBytes, long alignment);

  void free(MemoryKind kind, long address, long sizeBytes);

  /** Returns null if the device cannot lock host memory. */
  @Nullable Pinning pinning();

  /** Counts a failure for the device's meter, and returns it. */
  OffloadException counting(OffloadException failure);
}
