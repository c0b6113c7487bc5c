package dev.gantry.core.concurrent;

import org.jspecify.annotations.Nullable;

/**
 * Marks a thread that some device's work is waiting for: one inside a device's gate, in a host
 * function, or serving a kernel's RPC. A device that is coming to rest lets such threads through,
 * since holding them back would keep it from ever getting there.
 */
public final class WorkUnderWay {
  /**
   * A type of the JDK's, so that a container's threads do not keep this bundle's classes loaded.
   */
  private static final ThreadLocal<int @Nullable []> DEPTH = new ThreadLocal<>();

  private WorkUnderWay() {}

  /** Runs an action with this thread marked. */
  public static void during(Runnable action) {
    begin();
    try {
      action.run();
    } finally {
      end();
    }
  }

  public static boolean isOnThisThread() {
    return depth()[0] > 0;
  }

  public static void begin() {
    depth()[0]++;
  }

  public static void end() {
    depth()[0]--;
  }

  private static int[] depth() {
    int[] depth = DEPTH.get();
    if (depth == null) {
      depth = new int[1];
      DEPTH.set(depth);
    }
    return depth;
  }
}
