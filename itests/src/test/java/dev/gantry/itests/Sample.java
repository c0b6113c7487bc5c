package dev.gantry.itests;

import java.util.List;

/** Keeps the usual run short: the programs take turns at the ways to run them. */
public final class Sample {
  private Sample() {}

  /** Returns the way whose turn it is, or all with the system property {@code exhaustive}. */
  public static <T> List<T> of(List<T> ways, int turn) {
    return Boolean.getBoolean("exhaustive") ? ways : List.of(ways.get(turn % ways.size()));
  }
}
