package dev.gantry.core;

import dev.gantry.DeviceInfo;
import dev.gantry.OffloadException;
import dev.gantry.spi.Global;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;

/** Ties a program that calls the host to the server, which has to know while its kernels run. */
public final class CallLink {
  private final CallServing serving;
  private final OpenDevice device;
  private final DeviceInfo info;
  private final String driverName;
  private final Global client;
  private final boolean hasTeams;
  private final CallHeap heap;
  private final ConcurrentMap<String, Object> state = new ConcurrentHashMap<>();

  /** Replaced under this. */
  private volatile CallServer.@Nullable Session session;

  private volatile @Nullable String fatalContext;

  CallLink(DeviceSlot slot, OpenDevice device, Global client, boolean hasTeams) {
    serving = slot.callServing();
    this.device = device;
    info = slot.info();
    driverName = slot.driverName();
    this.client = client;
    this.hasTeams = hasTeams;
    heap = new CallHeap(device);
  }

  public OpenDevice device() {
    return device;
  }

  public DeviceInfo info() {
    return info;
  }

  public String driverName() {
    return driverName;
  }

  /** Returns the image's {@link CallServer#CLIENT}. */
  public Global client() {
    return client;
  }

  /** Tells whether the image has OpenMP's runtime, whose threads wait for each other. */
  public boolean hasTeams() {
    return hasTeams;
  }

  public CallHeap heap() {
    return heap;
  }

  /** Returns what handlers keep between calls. */
  public ConcurrentMap<String, Object> state() {
    return state;
  }

  /** Returns how the message starts, if a failed call has to end the program. */
  public @Nullable String fatalContext() {
    return fatalContext;
  }

  /** Counts a launch. Pass the result to {@link #end}, always. The caller is inside the gate. */
  CallServer.Session begin(String label) {
    CallServer.Session current = session;
    while (current == null || !current.tryBegin(label)) {
      current = replace(current);
    }
    return current;
  }

  /** Throws if the launch, or one of its calls, has failed. */
  static void end(CallServer.Session session, @Nullable Throwable thrown) {
    OffloadException failure = session.end(thrown == null ? null : OffloadException.from(thrown));
    if (failure != null) {
      throw failure;
    }
  }

  /** Serves calls while an action runs kernels and waits for them. */
  void during(String label, Runnable action) {
    CallServer.Session begun = begin(label);
    Throwable thrown = null;
    try {
      action.run();
    } catch (Throwable failure) {
      thrown = failure;
    }
    end(begun, thrown);
  }

  void failuresEndProgram(String context) {
    fatalContext = context;
  }

  /**
   * Serves the destructors that unloading runs, if the mailbox is still sound, and releases all.
   */
  synchronized void close(Runnable unload) {
    CallServer.Session current = session;
    boolean served = current != null && beginIfSound(current);
    try {
      unload.run();
    } finally {
      if (current != null) {
        if (served) {
          current.end(null);
        }
        current.close();
      }
      session = null;
      heap.close();
    }
  }

  private static boolean beginIfSound(CallServer.Session session) {
    try {
      return session.tryBegin("a destructor");
    } catch (OffloadException failedEarlier) {
      return false;
    }
  }

  private synchronized CallServer.Session replace(CallServer.@Nullable Session spent) {
    CallServer.Session current = session;
    if (current == null || current.equals(spent)) {
      session = null;
      if (current != null) {
        current.close();
      }
      session = current = serving.server().connect(this);
    }
    return current;
  }
}
