package dev.gantry.driver.amdgpu;

import java.util.ArrayList;
import java.util.List;

/**
 * The memory from which kernels read their arguments: the host's, or the GPU's own, from which a
 * kernel starts sooner. The host only writes to it.
 */
final class ArgumentMemory {
  /** Allocating maps memory to every GPU, so pages come from slabs. */
  private static final long SLAB_BYTES = 64 * AmdgpuMemory.PAGE_BYTES;

  private final AmdgpuMemory memory;
  private final boolean onDevice;

  // Guarded by this.
  private final List<Long> slabs = new ArrayList<>();
  private long usedBytes = SLAB_BYTES;

  ArgumentMemory(AmdgpuMemory memory, boolean onDevice) {
    this.memory = memory;
    this.onDevice = onDevice;
  }

  /** Returns memory for the caller to {@link #free}. */
  long allocate(long sizeBytes) {
    return memory.allocateArguments(sizeBytes, onDevice);
  }

  void free(long address) {
    Hsa.POOL_FREE.call(address, 0);
  }

  /** Returns a page that lasts as long as the device. */
  synchronized long takePage() {
    if (usedBytes == SLAB_BYTES) {
      slabs.add(allocate(SLAB_BYTES));
      usedBytes = 0;
    }
    usedBytes += AmdgpuMemory.PAGE_BYTES;
    return slabs.getLast() + usedBytes - AmdgpuMemory.PAGE_BYTES;
  }

  /**
   * Returns once the GPU can see what has been written to a block that has a spare byte after it.
   */
  void publish(long address, long sizeBytes) {
    if (onDevice) {
      Callbacks.AWAIT_WRITES.call(address + sizeBytes);
    }
  }

  synchronized void close() {
    slabs.forEach(this::free);
  }
}
