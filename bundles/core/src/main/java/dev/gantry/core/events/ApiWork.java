package dev.gantry.core.events;

import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.program.LaunchBlock;
import dev.gantry.core.queue.WorkQueue;
import dev.gantry.core.transfer.Copy;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.tool.DataOperation;
import dev.gantry.spi.tool.Image;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Shows tools one queue of the Java API or of liboffload, or their calls that wait. A method that
 * opens a scope returns null if no tool is watching.
 */
public final class ApiWork {
  private final Events events;
  private final int queue;
  private final AtomicLong busyUntilNanos = new AtomicLong(Long.MIN_VALUE);

  private ApiWork(Events events, int queue) {
    this.events = events;
    this.queue = queue;
  }

  public static ApiWork ofCallers(Events events) {
    return new ApiWork(events, Origin.THREADS_OWN);
  }

  public static ApiWork ofQueue(Events events) {
    return new ApiWork(events, Origin.newQueueNumber());
  }

  public boolean isWatched() {
    return events.audience(Interest.COMMANDS) != null;
  }

  public @Nullable Span kernel(DeviceSlot slot, String name, LaunchBlock launch) {
    Origin origin = origin(slot, Interest.COMMANDS);
    if (origin == null) {
      return null;
    }
    double product = (double) launch.groups(0) * launch.groups(1) * launch.groups(2);
    int groups = (int) Math.min(product, Integer.MAX_VALUE);
    return new SubmitSpan(origin, null, name, groups, groups);
  }

  public @Nullable Span graph(DeviceSlot slot) {
    Origin origin = origin(slot, Interest.COMMANDS);
    return origin == null ? null : new SubmitSpan(origin, null, "graph", 0, 0);
  }

  public @Nullable DataSpan operation(
      DeviceSlot slot, DataOperation.Kind kind, long deviceAddress, long sizeBytes) {
    boolean isCommand = kind != DataOperation.Kind.ALLOCATE && kind != DataOperation.Kind.DELETE;
    Origin origin = origin(slot, isCommand ? Interest.COMMANDS : Interest.ALL_WORK);
    return origin == null ? null : new DataSpan(origin, kind, 0, deviceAddress, sizeBytes);
  }

  /** A copy within the host's memory counts as one to the device that does it. */
  public @Nullable Span copy(DeviceSlot doer, Copy copy) {
    DeviceSlot source = copy.fromSlot();
    DeviceSlot destination = copy.toSlot();
    if (source == null) {
      return operation(
          destination == null ? doer : destination,
          DataOperation.Kind.TO_DEVICE,
          copy.toAddress(),
          copy.sizeBytes());
    }
    DataSpan span =
        operation(
            source,
            destination == null ? DataOperation.Kind.FROM_DEVICE : DataOperation.Kind.TO_PEER,
            copy.fromAddress(),
            copy.sizeBytes());
    return span == null || destination == null
        ? span
        : span.to(events.apiDevice(destination), copy.toAddress());
  }

  /** Returns the address that an allocation gives. */
  public long allocate(DeviceSlot slot, long sizeBytes, LongSupplier allocation) {
    DataSpan span = operation(slot, DataOperation.Kind.ALLOCATE, 0, sizeBytes);
    if (span == null) {
      return allocation.getAsLong();
    }
    span.around(() -> span.allocated(allocation.getAsLong(), 0));
    return span.deviceAddress();
  }

  /** Frees memory that no work uses any more. The caller is inside the gate. */
  public void free(DeviceSlot slot, OpenDevice device, long address, long sizeBytes) {
    Span span = operation(slot, DataOperation.Kind.DELETE, address, sizeBytes);
    if (span == null) {
      device.allocations().free(address);
    } else {
      span.around(() -> device.allocations().free(address));
    }
  }

  /**
   * Tells of an image that has been loaded, and returns what tells of its unloading. The program
   * may free the bytes at once, so tools get a copy.
   */
  public Runnable loaded(DeviceSlot slot, String path, DeviceImage code) {
    if (events.audience(Interest.ALL_WORK) == null) {
      return () -> {};
    }
    MemorySegment copy =
        Arena.ofAuto().allocate(code.bytes().byteSize(), Long.BYTES).copyFrom(code.bytes());
    Image image =
        new LoadedImage(
            events.apiDevice(slot), path, new DeviceImage(code.triple(), code.arch(), copy));
    events.load(image, Interest.ALL_WORK);
    return () -> events.unload(image, Interest.ALL_WORK);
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

  private @Nullable Origin origin(DeviceSlot slot, Interest interest) {
    Audience watching = events.audience(interest);
    return watching == null ? null : new Origin(watching, events.apiDevice(slot), queue);
  }
}
