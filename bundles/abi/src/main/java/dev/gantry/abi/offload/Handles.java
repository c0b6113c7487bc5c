package dev.gantry.abi.offload;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.DeviceSlot;
import dev.gantry.core.LoadedKernel;
import dev.gantry.core.LoadedProgram;
import dev.gantry.core.Marker;
import dev.gantry.core.OpenDevice;
import dev.gantry.core.WorkQueue;
import dev.gantry.spi.Global;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The objects that C holds. A handle is a number that is never reused, so a stale one is
 * recognised.
 */
final class Handles {
  /** A driver's devices. */
  record Platform(String driverName, String vendor) {}

  record ProgramHandle(
      DeviceSlot slot, OpenDevice device, LoadedProgram program, Map<String, Long> symbols) {}

  /** A kernel or a global, whichever is not null. */
  record Symbol(ProgramHandle program, @Nullable LoadedKernel kernel, @Nullable Global global) {}

  record EventHandle(Marker marker, long queueHandle) {}

  private static final long STEP = 16;

  private final AtomicLong last = new AtomicLong(0x1000);
  private final Map<Long, Object> objects = new ConcurrentHashMap<>();
  private final Map<Object, Long> permanent = new ConcurrentHashMap<>();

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

  WorkQueue queue(long handle) {
    return get(handle, WorkQueue.class, ErrorCode.INVALID_QUEUE, "queue");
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
      case WorkQueue queue -> queue.close();
      case ProgramHandle(
              DeviceSlot slot,
              OpenDevice device,
              LoadedProgram program,
              Map<String, Long> symbols) -> {
        symbols.values().forEach(objects::remove);
        slot.releaseLater(device, () -> device.unload(program));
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
