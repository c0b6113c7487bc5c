package dev.gantry.driver.host;

import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Free ranges of address space between blocks that are in use. Neighbours are joined. */
final class Holes {
  /** They are ordered by size. */
  record Hole(long address, long sizeBytes) implements Comparable<Hole> {
    @Override
    public int compareTo(Hole other) {
      return sizeBytes != other.sizeBytes
          ? Long.compare(sizeBytes, other.sizeBytes)
          : Long.compare(address, other.address);
    }
  }

  private final TreeMap<Long, Hole> byAddress = new TreeMap<>();
  private final TreeSet<Hole> bySize = new TreeSet<>();

  /** Returns a part of the smallest that fits, or 0. */
  synchronized long take(long sizeBytes) {
    Hole hole = bySize.ceiling(new Hole(0, sizeBytes));
    if (hole == null) {
      return 0;
    }
    remove(hole);
    if (hole.sizeBytes > sizeBytes) {
      keep(new Hole(hole.address + sizeBytes, hole.sizeBytes - sizeBytes));
    }
    return hole.address;
  }

  /** Returns the range with its neighbours, instead of keeping it, if they reach a size. */
  synchronized @Nullable Hole add(long address, long sizeBytes, long tooLargeBytes) {
    long begin = address;
    long end = address + sizeBytes;
    Map.Entry<Long, Hole> before = byAddress.floorEntry(address);
    if (before != null && before.getKey() + before.getValue().sizeBytes == address) {
      begin = before.getKey();
      remove(before.getValue());
    }
    Hole after = byAddress.get(end);
    if (after != null) {
      end += after.sizeBytes;
      remove(after);
    }
    Hole joined = new Hole(begin, end - begin);
    if (joined.sizeBytes >= tooLargeBytes) {
      return joined;
    }
    keep(joined);
    return null;
  }

  private void keep(Hole hole) {
    byAddress.put(hole.address, hole);
    bySize.add(hole);
  }

  private void remove(Hole hole) {
    byAddress.remove(hole.address);
    bySize.remove(hole);
  }
}
