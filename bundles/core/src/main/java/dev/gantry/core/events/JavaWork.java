package dev.gantry.core.events;

import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.queue.WorkQueue;
import dev.gantry.core.transfer.Copy;
import dev.gantry.spi.tool.DataOperation;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Opens the scopes in which tools see one queue of the Java API, or its calls that wait. */
public final class JavaWork {
  private final Events events;
  private final DeviceSlot slot;
  private final int queue;
  private final AtomicLong busyUntilNanos = new AtomicLong(Long.MIN_VALUE);

  private JavaWork(Events events, DeviceSlot slot, int queue) {
    this.events = events;
    this.slot = slot;
    this.queue = queue;
  }

  public static JavaWork ofCallers(Events events, DeviceSlot slot) {
    return new JavaWork(events, slot, Origin.THREADS_OWN);
  }

  public static JavaWork ofQueue(Events events, DeviceSlot slot) {
    return new JavaWork(events, slot, Origin.newQueueNumber());
  }

  /** Returns null if no tool is watching, as the next two do. */
  public @Nullable Span kernel(String name, int groups) {
    Origin origin = events.javaOrigin(slot, queue);
    return origin == null ? null : new SubmitSpan(origin, null, name, groups, groups);
  }

  public @Nullable DataSpan operation(DataOperation.Kind kind, long deviceAddress, long sizeBytes) {
    Origin origin = events.javaOrigin(slot, queue);
    return origin == null ? null : new DataSpan(origin, kind, 0, deviceAddress, sizeBytes);
  }

  public @Nullable Span copy(Copy copy) {
    DeviceSlot destination = copy.toSlot();
    if (copy.fromSlot() == null) {
      return operation(DataOperation.Kind.TO_DEVICE, copy.toAddress(), copy.sizeBytes());
    }
    DataSpan span =
        operation(
            destination == null ? DataOperation.Kind.FROM_DEVICE : DataOperation.Kind.TO_PEER,
            copy.fromAddress(),
            copy.sizeBytes());
    return span == null || destination == null
        ? span
        : span.to(events.javaDevice(destination), copy.toAddress());
  }

  /** Submits work. Tools are told of its begin and end together, once it is found to be over. */
  public void submit(@Nullable Span span, WorkQueue target, Runnable submission) {
    if (span == null) {
      submission.run();
      return;
    }
    AtomicLong startNanos = new AtomicLong(System.nanoTime());
    AtomicLong endNanos = new AtomicLong(Long.MIN_VALUE);
    target.stamp(startNanos::set);
    submission.run();
    target.stamp(endNanos::set);
    target.afterwards(
        () -> {
          if (endNanos.get() != Long.MIN_VALUE) {
            span.succeed();
          }
          long end = Math.max(startNanos.get(), endNanos.get());
          long start = Math.max(startNanos.get(), busyUntilNanos.getAndAccumulate(end, Math::max));
          span.tellOfPast(start, Math.max(start, end));
        });
  }
}
