package dev.gantry.openmp;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.Priority;
import dev.gantry.core.concurrent.Releases;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.queue.QueueOwner;
import dev.gantry.core.queue.WorkQueue;
import dev.gantry.spi.Interop;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The device side of OpenMP's interop objects: a foreign runtime, and a queue for {@code
 * targetsync}.
 */
public final class InteropObjects {
  /**
   * What an object shows to the program.
   *
   * @param runtime the foreign runtime with its handles
   * @param queueHandle that runtime's handle of the object's queue, or 0
   * @param token names the queue to {@link #finish}, or is 0
   */
  public record Created(Interop.ForeignRuntime runtime, long queueHandle, long token) {}

  private final OpenMpRuntime runtime;
  private final AtomicLong tokens = new AtomicLong();
  private final Map<Long, WorkQueue> queues = new ConcurrentHashMap<>();

  InteropObjects(OpenMpRuntime runtime) {
    this.runtime = runtime;
  }

  /**
   * Makes an object with the first preferred runtime that the device has, or else with its default.
   * Returns null for the host and for a device without any.
   */
  public @Nullable Created create(long deviceNumber, boolean withQueue, int[] preferredIds) {
    TargetDevice target = runtime.deviceOfConstruct(deviceNumber, 0);
    if (target == null) {
      return null;
    }
    OpenDevice device = target.slot.enter();
    try {
      Interop interop = device.interop();
      if (interop == null) {
        return null;
      }
      Interop.ForeignRuntime chosen = choose(interop.foreignRuntimes(), preferredIds);
      if (!withQueue) {
        return new Created(chosen, 0, 0);
      }
      WorkQueue queue =
          device
              .queues()
              .newQueue(
                  Priority.NORMAL, runtime.tenant == null ? QueueOwner.PROGRAM : runtime.tenant);
      AtomicLong handle = new AtomicLong();
      queue.withQueue(driverQueue -> handle.set(interop.queueHandle(chosen, driverQueue)));
      long token = tokens.incrementAndGet();
      queues.put(token, queue);
      return new Created(chosen, handle.get(), token);
    } finally {
      target.slot.leave();
    }
  }

  /** Waits for the work on an object's queue, and gives the queue back if the object is ending. */
  public void finish(long token, boolean release) {
    WorkQueue queue = release ? queues.remove(token) : queues.get(token);
    if (queue == null) {
      throw new OffloadException(
          ErrorCode.INVALID_QUEUE, "the interop object was already destroyed");
    }
    queue.finish();
    if (release) {
      queue.close();
    }
  }

  void closeAll() {
    Releases.each(queues.values(), WorkQueue::close);
  }

  private static Interop.ForeignRuntime choose(
      List<Interop.ForeignRuntime> offered, int[] preferredIds) {
    for (int id : preferredIds) {
      for (Interop.ForeignRuntime candidate : offered) {
        if (candidate.id() == id) {
          return candidate;
        }
      }
    }
    return offered.getFirst();
  }
}
