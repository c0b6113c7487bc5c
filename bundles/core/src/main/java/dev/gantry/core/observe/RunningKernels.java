package dev.gantry.core.observe;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The kernels that run on their callers' threads now, or that those wait for. A launch reads no
 * clock for this: whoever looks notes when it has first seen each.
 */
final class RunningKernels {
  /** Launches beyond these are not seen. */
  private static final int PLACES = 128;

  /** Where one launch at a time stands. */
  static final class Place {
    /** Odd while it is taken. */
    private final AtomicLong turn = new AtomicLong();

    private String kernel = "";
    private String owner = "";

    // For whoever looks.
    private long seenTurn;
    private long seenNanos;
  }

  private final Place[] places = new Place[PLACES];

  RunningKernels() {
    Arrays.setAll(places, _ -> new Place());
  }

  @Nullable Place enter(String kernel, String owner) {
    int first = (int) (Thread.currentThread().threadId() % PLACES);
    for (int step = 0; step < PLACES; step++) {
      Place place = places[(first + step) % PLACES];
      long turn = place.turn.get();
      if (turn % 2 == 0 && place.turn.compareAndSet(turn, turn + 1)) {
        place.kernel = kernel;
        place.owner = owner;
        return place;
      }
    }
    return null;
  }

  static void leave(@Nullable Place place) {
    if (place != null) {
      place.turn.setRelease(place.turn.getPlain() + 1);
    }
  }

  /** Returns those that the previous look has seen too. */
  synchronized List<LongWork> look() {
    long now = System.nanoTime();
    List<LongWork> lasting = new ArrayList<>();
    for (Place place : places) {
      long turn = place.turn.get();
      if (turn != place.seenTurn) {
        place.seenTurn = turn;
        place.seenNanos = now;
      } else if (turn % 2 == 1) {
        lasting.add(new LongWork(place.owner, "the kernel " + place.kernel, now - place.seenNanos));
      }
    }
    return lasting;
  }
}
