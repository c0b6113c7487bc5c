package dev.gantry.core.events;

import java.util.List;

/** The tools of one moment. A scope keeps those of its begin, so none sees an end alone. */
public final class Audience {
  /** What follows storage that has no margins, while a tool wants those. */
  public static final long SLACK_BYTES = 256;

  final Listener[] listeners;
  private final long marginBytes;

  Audience(List<Listener> attached) {
    listeners = attached.toArray(new Listener[0]);
    long widest = 0;
    for (Listener listener : listeners) {
      widest = Math.max(widest, listener.marginBytes());
    }
    marginBytes = widest;
  }

  public long marginBytes() {
    return marginBytes;
  }
}
