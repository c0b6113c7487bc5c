package dev.gantry.tck;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Keeps a plugin's breaches of the contract, since the plugin may catch what is thrown at it. */
final class Misuses {
  private final Queue<RuntimeException> noted = new ConcurrentLinkedQueue<>();

  /** Returns what to throw at the plugin. */
  RuntimeException note(String what) {
    RuntimeException misuse = new IllegalStateException(what);
    noted.add(misuse);
    return misuse;
  }

  void requireNone() {
    RuntimeException first = noted.peek();
    if (first != null) {
      throw new AssertionError(first.getMessage(), first);
    }
  }
}
