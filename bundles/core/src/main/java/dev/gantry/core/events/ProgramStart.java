package dev.gantry.core.events;

import java.util.ArrayDeque;

/**
 * The program's first call to a front end. The runtime starts during that call, and one of Gantry's
 * commands starts it with no program at all.
 */
public final class ProgramStart {
  /** OpenMP's {@code omp_initial_device}, which stands for the host whatever its number. */
  public static final int INITIAL_DEVICE = -1;

  // Guarded by this, which keeps the program's other threads from going ahead of the actions.
  private final ArrayDeque<Runnable> waiting = new ArrayDeque<>();
  private boolean begun;

  private volatile int hostNumber = INITIAL_DEVICE;

  /** Returns OpenMP's number for the host, or {@link #INITIAL_DEVICE} while it has none. */
  public int hostNumber() {
    return hostNumber;
  }

  /** Runs an action now if the program has begun, and otherwise on the thread that begins it. */
  public void whenBegun(Runnable action) {
    synchronized (this) {
      if (!begun) {
        waiting.add(action);
        return;
      }
    }
    action.run();
  }

  public synchronized void begin() {
    begun = true;
    for (Runnable action = waiting.poll(); action != null; action = waiting.poll()) {
      action.run();
    }
  }

  public void beginOpenMp(int deviceCount) {
    hostNumber = deviceCount;
    begin();
  }
}
