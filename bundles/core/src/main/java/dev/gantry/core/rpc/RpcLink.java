package dev.gantry.core.rpc;

import dev.gantry.OffloadException;
import dev.gantry.core.memory.DriverMemory;
import dev.gantry.spi.Global;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;

/**
 * Ties a program that calls the host to the {@link RpcService}, which has to know while its kernels
 * run.
 */
public final class RpcLink {
  private final RpcRegistry registry;
  private final RpcDevice device;
  private final Global client;
  private final boolean hasTeams;
  private final RpcHeap heap;
  private final ConcurrentMap<String, Object> state = new ConcurrentHashMap<>();

  /** Replaced under this. */
  private volatile RpcService.@Nullable Session session;

  private volatile @Nullable String fatalContext;

  public RpcLink(
      RpcRegistry registry,
      RpcDevice device,
      DriverMemory memory,
      Global client,
      boolean hasTeams) {
    this.registry = registry;
    this.device = device;
    this.client = client;
    this.hasTeams = hasTeams;
    heap = new RpcHeap(memory, device.info());
  }

  public RpcDevice device() {
    return device;
  }

  /** Returns the image's {@link RpcService#CLIENT}. */
  public Global client() {
    return client;
  }

  /** Tells whether the image has OpenMP's runtime, whose threads wait for each other. */
  public boolean hasTeams() {
    return hasTeams;
  }

  public RpcHeap heap() {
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
  public RpcService.Session begin(String label) {
    RpcService.Session current = session;
    while (current == null || !current.tryBegin(label)) {
      heap.reserve();
      current = replace(current);
    }
    return current;
  }

  /** Throws if the launch, or one of its calls, has failed. */
  public static void end(RpcService.Session session, @Nullable Throwable thrown) {
    OffloadException failure = session.end(thrown == null ? null : OffloadException.from(thrown));
    if (failure != null) {
      throw failure;
    }
  }

  /** Serves calls while an action runs kernels and waits for them. */
  public void during(String label, Runnable action) {
    RpcService.Session begun = begin(label);
    Throwable thrown = null;
    try {
      action.run();
    } catch (Throwable failure) {
      thrown = failure;
    }
    end(begun, thrown);
  }

  public void failuresEndProgram(String context) {
    fatalContext = context;
  }

  /**
   * Serves the destructors that unloading runs, if the mailbox is still sound, and releases all.
   */
  public synchronized void close(Runnable unload) {
    RpcService.Session current = session;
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

  private static boolean beginIfSound(RpcService.Session session) {
    try {
      return session.tryBegin("a destructor");
    } catch (OffloadException failedEarlier) {
      return false;
    }
  }

  private synchronized RpcService.Session replace(RpcService.@Nullable Session spent) {
    RpcService.Session current = session;
    if (current == null || current.equals(spent)) {
      session = null;
      if (current != null) {
        current.close();
      }
      session = current = registry.service().connect(this);
    }
    return current;
  }
}
