package dev.gantry.openmp.binary;

import dev.gantry.spi.Kernel;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Kernels by the host address that stands for them. It never changes, so reading takes no lock. */
final class KernelTable {
  private static final long SCATTER = 0x9E3779B97F4A7C15L;

  private final long[] addresses;
  private final @Nullable Kernel[] kernels;

  KernelTable(Map<Long, Kernel> byAddress) {
    addresses = new long[Integer.highestOneBit(byAddress.size() + 1) * 4];
    kernels = new Kernel[addresses.length];
    for (Map.Entry<Long, Kernel> entry : byAddress.entrySet()) {
      int slot = slotOf(entry.getKey());
      addresses[slot] = entry.getKey();
      kernels[slot] = entry.getValue();
    }
  }

  @Nullable Kernel get(long hostAddress) {
    return kernels[slotOf(hostAddress)];
  }

  private int slotOf(long hostAddress) {
    int mask = addresses.length - 1;
    int slot = (int) ((hostAddress * SCATTER) >>> 32) & mask;
    while (addresses[slot] != hostAddress && addresses[slot] != 0) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }
}
