package dev.gantry.core.device;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.Priority;
import dev.gantry.core.memory.DriverMemory;
import dev.gantry.core.observe.Meter;
import dev.gantry.core.queue.QueueDevice;
import dev.gantry.spi.Batching;
import dev.gantry.spi.Pinning;
import dev.gantry.spi.Priorities;
import dev.gantry.spi.Queue;
import dev.gantry.spi.Timing;
import org.jspecify.annotations.Nullable;

/** Leads the memory and the queues of an open device to whichever driver has it now. */
final class DriverLink implements DriverMemory, QueueDevice {
  private final DeviceSlot slot;
  private final OpenDevice opening;

  /** Replaced only while the device is at rest, and null once the driver has gone. */
  private @Nullable DriverDevice current;

  private volatile @Nullable OffloadException fault;

  DriverLink(DeviceSlot slot, OpenDevice opening, DriverDevice first) {
    this.slot = slot;
    this.opening = opening;
    current = first;
  }

  DriverDevice driver() {
    DriverDevice driver = current;
    if (driver == null) {
      throw new OffloadException(ErrorCode.INVALID_DEVICE, "the device's driver has gone");
    }
    return driver;
  }

  void switchTo(@Nullable DriverDevice next) {
    current = next;
  }

  @Nullable OffloadException fault() {
    return fault;
  }

  @Override
  public long allocate(MemoryKind kind, long sizeBytes, long alignment) {
    return driver().device().allocate(kind, sizeBytes, alignment);
  }

  @Override
  public void free(MemoryKind kind, long address, long sizeBytes) {
    driver().device().free(kind, address, sizeBytes);
  }

  @Override
  public @Nullable Pinning pinning() {
    return driver().pinning();
  }

  @Override
  public OffloadException counting(OffloadException failure) {
    return slot.counting(failure);
  }

  @Override
  public void enter() {
    slot.enter(opening, SlotState.Errand.NEW_CALL);
  }

  @Override
  public void enterToSubmit() {
    slot.enter(opening, SlotState.Errand.NEW_SUBMISSION);
  }

  @Override
  public boolean tryEnter() {
    return slot.tryEnter(opening, SlotState.Errand.NEW_CALL);
  }

  @Override
  public void leave() {
    slot.leave();
  }

  @Override
  public Queue createQueue(Priority priority) {
    Priorities priorities = driver().priorities();
    return priority == Priority.NORMAL || priorities == null
        ? driver().device().createQueue()
        : priorities.createQueue(priority);
  }

  @Override
  public @Nullable Batching batching() {
    return driver().batching();
  }

  @Override
  public @Nullable Timing timing() {
    return driver().timing();
  }

  @Override
  public @Nullable Meter meter() {
    return slot.meter();
  }

  @Override
  public void queueFailed(OffloadException failure) {
    slot.counting(failure);
    DriverDevice driver = current;
    if (driver != null && fault == null) {
      // A copy, since the stack trace of the driver's own would keep its classes loaded.
      OffloadException cause = driver.device().fault().orElse(null);
      fault = cause == null ? null : new OffloadException(cause.code(), cause.getMessage());
    }
  }
}
