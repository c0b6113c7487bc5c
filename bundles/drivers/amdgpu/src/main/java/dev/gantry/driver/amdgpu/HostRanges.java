package dev.gantry.driver.amdgpu;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.Stream;

/**
 * Ranges of the host's memory that a GPU reaches. A look-up takes no lock and allocates nothing.
 */
final class HostRanges {
  private record Range(long hostAddress, long sizeBytes, long agentAddress) {}

  private volatile Range[] byAddress = {};

  synchronized void add(long hostAddress, long sizeBytes, long agentAddress) {
    byAddress =
        Stream.concat(
                Arrays.stream(byAddress),
                Stream.of(new Range(hostAddress, sizeBytes, agentAddress)))
            .sorted(Comparator.comparingLong(Range::hostAddress))
            .toArray(Range[]::new);
  }

  synchronized void remove(long hostAddress) {
    byAddress =
        Arrays.stream(byAddress)
            .filter(range -> range.hostAddress() != hostAddress)
            .toArray(Range[]::new);
  }

  /** Returns the GPU's address of bytes that lie within one range, or 0. */
  long agentAddressOf(long hostAddress, long sizeBytes) {
    Range[] ranges = byAddress;
    int low = 0;
    for (int high = ranges.length; low < high; ) {
      int middle = (low + high) >>> 1;
      if (ranges[middle].hostAddress() <= hostAddress) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    if (low == 0) {
      return 0;
    }
    Range range = ranges[low - 1];
    long offset = hostAddress - range.hostAddress();
    return offset + sizeBytes <= range.sizeBytes() ? range.agentAddress() + offset : 0;
  }
}
