package dev.gantry.core.concurrent;

import java.util.List;
import java.util.function.Consumer;

/** Gives things back to a driver, so that one which fails does not keep the others. */
public final class Releases {
  private Releases() {}

  /** Runs every step, and then throws the first failure. */
  public static void all(Runnable... steps) {
    each(List.of(steps), Runnable::run);
  }

  /** Releases every item, and then throws the first failure. */
  public static <T> void each(Iterable<T> items, Consumer<T> release) {
    RuntimeException first = null;
    for (T item : items) {
      try {
        release.accept(item);
      } catch (RuntimeException failure) {
        first = first != null ? first : failure;
      }
    }
    if (first != null) {
      throw first;
    }
  }
}
