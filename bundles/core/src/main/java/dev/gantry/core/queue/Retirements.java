package dev.gantry.core.queue;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** The actions that wait for one queue to reach a position. Any thread may use it. */
final class Retirements {
  static final long NONE = Long.MAX_VALUE;

  // Guarded by this.
  private final TreeMap<Long, List<Runnable>> waiting = new TreeMap<>();

  private volatile long first = NONE;

  /** Returns the earliest position that an action waits for, or {@link #NONE}. */
  long first() {
    return first;
  }

  synchronized void add(long position, Runnable action) {
    waiting.computeIfAbsent(position, _ -> new ArrayList<>()).add(action);
    first = waiting.firstKey();
  }

  /** Removes the actions of a position and returns them, in the order in which they came. */
  synchronized List<Runnable> take(long position) {
    List<Runnable> due = waiting.remove(position);
    first = waiting.isEmpty() ? NONE : waiting.firstKey();
    return due == null ? List.of() : due;
  }
}
