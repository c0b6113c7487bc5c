package dev.gantry.lending.server;

import dev.gantry.lending.wire.MirrorEnd;
import dev.gantry.lending.wire.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The server's sides of the mirrors. Hold the wire's lock. */
final class Mirrors {
  private final List<MirrorEnd> ends = new ArrayList<>();

  /** Read without the lock, by a thread whose task was taken under it. */
  private int withCalls;

  void add(MirrorEnd end) {
    ends.add(end);
    withCalls += end.hasCalls() ? 1 : 0;
  }

  void remove(MirrorEnd end) {
    ends.remove(end);
    withCalls -= end.hasCalls() ? 1 : 0;
  }

  Optional<MirrorEnd> find(int number) {
    for (MirrorEnd end : ends) {
      if (end.number == number) {
        return Optional.of(end);
      }
    }
    return Optional.empty();
  }

  /** Tells whether a kernel may wait for the program. */
  boolean anyHasCalls() {
    return withCalls > 0;
  }

  void sendChanges(Wire wire, int rank) {
    for (int index = 0; index < ends.size(); index++) {
      ends.get(index).sendChanges(wire, rank);
    }
  }
}
