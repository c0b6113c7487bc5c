package dev.gantry.core.concurrent;

import java.time.Duration;

/** Lets calls into something until it is shut, so that the thing is never closed under a call. */
public final class Gate {
  private final Headcount inside = new Headcount();
  private volatile boolean shut;

  /** Enters, unless the gate is shut. Leave from the same thread. */
  public boolean tryEnter() {
    inside.arrive();
    if (shut) {
      inside.leave();
      return false;
    }
    return true;
  }

  public void leave() {
    inside.leave();
  }

  /** Refuses new calls for good, and returns whether those inside left in time. */
  public boolean shut(Duration limit) {
    shut = true;
    return inside.awaitEmpty(Deadline.after(limit));
  }
}
