package dev.gantry.openmp.binary;

import dev.gantry.core.LoadedKernel;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Kernels by the host address that stands for them. It never changes, so reading takes no lock. */
final class KernelTable {
  private static final long SCATTER = 0x9E3779B97F4A7C15L;

  private final long[] addresses;
  private final @Nullable LoadedKernel[] kernels;

  KernelTable(Map<Long, LoadedKernel> byAddress) {
    addresses = new long[Integer.highestOneBit(byAddress.size() + 1) * 4];
    kernels = new LoadedKernel[addresses.length];
    for (Map.Entry<Long, LoadedKernel> entry : byAddress.entrySet()) {
      int slot = slotOf(entry.getKey());
      addresses[slot] = entry.getKey();
      kernels[slot] = entry.getValue();
    }
  }

  @Nullable LoadedKernel get(long hostAddress) {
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
