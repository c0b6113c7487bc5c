package dev.gantry.core.queue;

import dev.gantry.OffloadException;
import dev.gantry.Priority;
import dev.gantry.core.observe.Meter;
import dev.gantry.spi.Batching;
import dev.gantry.spi.Queue;
import dev.gantry.spi.Timing;
import org.jspecify.annotations.Nullable;

/**
 * What queues need of one opening of a device. Each entry to its gate is matched by a {@link
 * #leave} on the same thread, and the driver is used only in between.
 */
public interface QueueDevice {
  /** Enters the gate, or throws if the device has gone or has faulted. */
  void enter();

  /** Likewise for new work, which waits here while the device is coming to rest. */
  void enterToSubmit();

  /** Enters the gate, or returns false if the device has gone. */
  boolean tryEnter();

  void leave();

  /** Runs a release inside the gate, unless the device has gone and taken everything with it. */
  default void ifStillOpen(Runnable release) {
    if (tryEnter()) {
      try {
        release.run();
      } finally {
        leave();
      }
    }
  }

  Queue createQueue(Priority priority);

  /** Returns null if the driver has no native form for a batch of commands. */
  @Nullable Batching batching();

  /** Returns null if the driver cannot read the device's clock. */
  @Nullable Timing timing();

  /** Returns null unless the device is being watched. */
  @Nullable Meter meter();

  /** Counts the failure of a queue, and finds out whether the whole device has faulted. */
  void queueFailed(OffloadException failure);
}
