package dev.gantry.itests;

import java.util.List;
import java.util.stream.IntStream;

/** Keeps the usual run short. With the system property {@code exhaustive}, nothing is left out. */
public final class Sample {
  private static final boolean EXHAUSTIVE = Boolean.getBoolean("exhaustive");

  private Sample() {}

  /** Returns the way whose turn it is. */
  public static <T> List<T> of(List<T> ways, int turn) {
    return EXHAUSTIVE ? ways : List.of(ways.get(turn % ways.size()));
  }

  public static <T> List<T> first(List<T> cases) {
    return oneIn(Integer.MAX_VALUE, cases);
  }

  /** Returns the first case, and every n-th after it. */
  public static <T> List<T> oneIn(int n, List<T> cases) {
    return IntStream.range(0, cases.size())
        .filter(index -> EXHAUSTIVE || index % n == 0)
        .mapToObj(cases::get)
        .toList();
  }

  /** Returns a fifth of a number of repetitions. */
  public static int count(int exhaustive) {
    return EXHAUSTIVE ? exhaustive : exhaustive / 5;
  }
}
