package dev.gantry.abi.offload;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.Priority;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.events.ApiWork;
import dev.gantry.core.events.Events;
import dev.gantry.core.program.LoadedKernel;
import dev.gantry.core.program.LoadedProgram;
import dev.gantry.core.queue.LastUses;
import dev.gantry.core.queue.Marker;
import dev.gantry.core.queue.WorkQueue;
import dev.gantry.spi.Global;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The objects that C holds. A handle is a number that is never reused, so a stale one is
 * recognised.
 */
final class Handles {
  /** A driver's devices. */
  record Platform(String driverName, String vendor, int backend) {}

  record QueueHandle(DeviceSlot slot, WorkQueue queue, ApiWork watched) {}

  record ProgramHandle(
      DeviceSlot slot,
      OpenDevice device,
      LoadedProgram program,
      LastUses uses,
      Map<String, Long> symbols,
      Runnable tellOfUnload) {}

  /** A kernel or a global, whichever is not null. */
  record Symbol(ProgramHandle program, @Nullable LoadedKernel kernel, @Nullable Global global) {}

  record EventHandle(Marker marker, long queueHandle) {}

  private static final long STEP = 16;

  private final AtomicLong last = new AtomicLong(0x1000);
  private final Map<Long, Object> objects = new ConcurrentHashMap<>();
  private final Map<Object, Long> permanent = new ConcurrentHashMap<>();

  /** The open queues, with those whose handle has gone while their work goes on. */
  private final Set<WorkQueue> queues = ConcurrentHashMap.newKeySet();

  private final Events events;

  Handles(Events events) {
    this.events = events;
  }

  long add(Object object) {
    long handle = last.addAndGet(STEP);
    objects.put(handle, object);
    return handle;
  }

  /** Returns the one handle of a device or platform. */
  long of(Object object) {
    return permanent.computeIfAbsent(object, this::add);
  }

  DeviceSlot device(long handle) {
    return get(handle, DeviceSlot.class, ErrorCode.INVALID_DEVICE, "device");
  }

  Platform platform(long handle) {
    return get(handle, Platform.class, ErrorCode.INVALID_PLATFORM, "platform");
  }

  long addQueue(DeviceSlot slot) {
    WorkQueue queue = slot.queues().newQueue(Priority.NORMAL);
    queues.add(queue);
    return add(new QueueHandle(slot, queue, ApiWork.ofQueue(events)));
  }

  QueueHandle queueHandle(long handle) {
    return get(handle, QueueHandle.class, ErrorCode.INVALID_QUEUE, "queue");
  }

  WorkQueue queue(long handle) {
    return queueHandle(handle).queue();
  }

  /** C passes bare addresses, so all the work that it has queued so far may use any memory. */
  LastUses allQueuedWork() {
    LastUses uses = new LastUses();
    queues.forEach(uses::note);
    return uses;
  }

  EventHandle event(long handle) {
    return get(handle, EventHandle.class, ErrorCode.INVALID_EVENT, "event");
  }

  ProgramHandle program(long handle) {
    return get(handle, ProgramHandle.class, ErrorCode.INVALID_ARGUMENT, "program");
  }

  Symbol symbol(long handle) {
    return get(handle, Symbol.class, ErrorCode.INVALID_ARGUMENT, "symbol");
  }

  /** Ends a handle, and releases what it stands for. */
  void destroy(long handle) {
    switch (objects.remove(handle)) {
      case QueueHandle ended -> {
        ended.queue().close();
        queues.remove(ended.queue());
      }
      case ProgramHandle ended -> {
        ended.symbols().values().forEach(objects::remove);
        OpenDevice device = ended.device();
        device
            .queues()
            .releaseAfter(ended.uses(), () -> device.unload(ended.program()), ended.tellOfUnload());
      }
      case null, default -> {}
    }
  }

  void destroyAll() {
    objects.keySet().stream()
        .filter(handle -> !permanent.containsValue(handle))
        .forEach(this::destroy);
  }

  private <T> T get(long handle, Class<T> type, ErrorCode code, String kind) {
    if (handle == 0) {
      throw new OffloadException(
          ErrorCode.INVALID_NULL_HANDLE, "the " + kind + " is a null handle");
    }
    Object object = objects.get(handle);
    if (!type.isInstance(object)) {
      throw new OffloadException(
          code, "the handle is not that of a " + kind + ", or it was destroyed");
    }
    return type.cast(object);
  }
}
