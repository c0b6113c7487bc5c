package dev.gantry.core.concurrent;

import org.jspecify.annotations.Nullable;

/**
 * Marks a thread that some device's work is waiting for: one inside a device's gate, in a host
 * function, or serving a kernel's RPC. A device that is coming to rest lets such threads through,
 * since holding them back would keep it from ever getting there.
 */
public final class WorkUnderWay {
  private static final ThreadLocal<@Nullable WorkUnderWay> OF_THREAD = new ThreadLocal<>();

  private int depth;

  private WorkUnderWay() {}

  public static WorkUnderWay ofThisThread() {
    WorkUnderWay own = OF_THREAD.get();
    if (own == null) {
      own = new WorkUnderWay();
      OF_THREAD.set(own);
    }
    return own;
  }

  /** Runs an action with this thread marked. */
  public static void during(Runnable action) {
    WorkUnderWay own = ofThisThread();
    own.begin();
    try {
      action.run();
    } finally {
      own.end();
    }
  }

  public boolean exists() {
    return depth > 0;
  }

  public void begin() {
    depth++;
  }

  public void end() {
    depth--;
  }
}
