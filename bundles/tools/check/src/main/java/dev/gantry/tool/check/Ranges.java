package dev.gantry.tool.check;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A set of offsets, as ranges that neither overlap nor touch. */
final class Ranges {
  /** From {@code begin} up to {@code end}. */
  record Range(long begin, long end) {
    static final Range ALL = new Range(0, Long.MAX_VALUE);

    long sizeBytes() {
      return end - begin;
    }

    boolean overlaps(Range other) {
      return begin < other.end && other.begin < end;
    }
  }

  private final TreeMap<Long, Long> ends = new TreeMap<>();

  boolean isEmpty() {
    return ends.isEmpty();
  }

  void add(Range range) {
    long begin = range.begin();
    long end = range.end();
    for (Map.Entry<Long, Long> near = ends.floorEntry(end);
        near != null && near.getValue() >= begin;
        near = ends.floorEntry(end)) {
      begin = Math.min(begin, near.getKey());
      end = Math.max(end, near.getValue());
      ends.remove(near.getKey());
    }
    ends.put(begin, end);
  }

  /** Returns the parts of a range that are not in the set, in order. */
  List<Range> gapsIn(Range range) {
    List<Range> gaps = new ArrayList<>();
    Map.Entry<Long, Long> before = ends.floorEntry(range.begin());
    long done = before == null ? range.begin() : Math.max(range.begin(), before.getValue());
    for (Map.Entry<Long, Long> next :
        ends.subMap(range.begin(), false, range.end(), false).entrySet()) {
      gaps.add(new Range(done, next.getKey()));
      done = next.getValue();
    }
    if (done < range.end()) {
      gaps.add(new Range(done, range.end()));
    }
    return gaps;
  }
}
