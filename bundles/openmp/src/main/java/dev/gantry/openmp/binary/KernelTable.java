package dev.gantry.openmp.binary;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Kernels by the host address that stands for them. It never changes, so reading takes no lock. */
final class KernelTable {
  private static final long SCATTER = 0x9E3779B97F4A7C15L;

  private final long[] addresses;
  private final @Nullable RegionKernel[] kernels;

  KernelTable(Map<Long, RegionKernel> byAddress) {
    addresses = new long[Integer.highestOneBit(byAddress.size() + 1) * 4];
    kernels = new RegionKernel[addresses.length];
    for (Map.Entry<Long, RegionKernel> entry : byAddress.entrySet()) {
      int slot = slotOf(entry.getKey());
      addresses[slot] = entry.getKey();
      kernels[slot] = entry.getValue();
    }
  }

  @Nullable RegionKernel get(long hostAddress) {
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
