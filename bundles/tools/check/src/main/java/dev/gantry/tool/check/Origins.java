package dev.gantry.tool.check;

import dev.gantry.spi.tool.SourcePosition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Numbers what the library's watches stand for. There are no more than the program has clauses. */
final class Origins {
  /** What has happened to a variable. */
  enum Event {
    /** It is mapped. */
    MAPPED,
    /** Its mapping has ended with no copy back. */
    DROPPED,
    /** A copy to the device has overwritten kernels' results. */
    OVERWRITTEN,
    /** A copy to the host has brought uninitialised bytes. */
    RETURNED,
    /** A nowait construct copies it. */
    HELD
  }

  /**
   * @param name the variable, or nothing
   * @param item what a sentence calls it
   * @param mappedAt the construct that has mapped it
   * @param position the construct of the event
   */
  record Origin(
      Event event, String name, String item, SourcePosition mappedAt, SourcePosition position) {}

  private final Map<Origin, Integer> numbers = new HashMap<>();
  private final List<Origin> origins = new ArrayList<>();

  /** Returns a number above 0. */
  synchronized int numberOf(Origin origin) {
    return numbers.computeIfAbsent(
        origin,
        _ -> {
          origins.add(origin);
          return origins.size();
        });
  }

  synchronized Origin get(int number) {
    return origins.get(number - 1);
  }
}
