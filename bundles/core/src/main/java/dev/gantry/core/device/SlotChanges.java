package dev.gantry.core.device;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.concurrent.Deadline;
import dev.gantry.core.concurrent.Releases;
import dev.gantry.core.observe.Log;
import dev.gantry.spi.Device;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Handover;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The steps by which one slot's driver is replaced, goes or comes back. The caller holds the lock
 * of {@link DriverChanges}, or for a stand-in that of its {@link Workplace}.
 */
final class SlotChanges {
  private final DeviceSlot slot;
  private final Log log;

  SlotChanges(DeviceSlot slot, Log log) {
    this.slot = slot;
    this.log = log;
  }

  /**
   * Gets a device that is at rest ready for another version of its driver.
   *
   * @param undo gets what has to be run if the result never is
   */
  Runnable prepareHandover(Driver successor, DeviceInfo listed, List<Runnable> undo) {
    OpenDevice device = slot.peek();
    if (device == null) {
      return () -> slot.setDriver(successor);
    }
    Device opened = successor.open(listed);
    Runnable discard =
        () -> opened.extension(Handover.class).ifPresentOrElse(Handover::abandon, opened::close);
    undo.add(discard);
    Runnable handover = device.prepareHandover(opened);
    if (handover == null && !slot.holdings().isEmpty()) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED,
          "the two versions cannot hand over, and "
              + slot.info().uid()
              + " holds "
              + slot.holdings());
    }
    return () -> {
      slot.setDriver(successor);
      if (handover != null) {
        handover.run();
      } else {
        discard.run();
        endDevice(OpenDevice::close);
      }
    };
  }

  /** Ends a slot that is at rest and holds nothing. */
  void close() {
    slot.setDriver(null);
    slot.gate.moveTo(SlotState.CLOSED);
    endDevice(OpenDevice::close);
    slot.gate.endChange();
  }

  /** Makes all calls fail because the driver has gone. {@link #endLost} follows. */
  void markLost() {
    slot.setDriver(null);
    slot.gate.moveTo(SlotState.LOST);
  }

  /** Releases a lost device, but nothing that a kernel or the host may still touch. */
  void endLost(Deadline deadline) {
    boolean atRest = slot.awaitRest(deadline);
    if (atRest) {
      reporting(slot::retire);
    }
    endDevice(
        device -> {
          if (atRest && !device.allocations().anyUsedByHost()) {
            device.close();
            return;
          }
          if (atRest) {
            device.disown();
          }
          log.warning(
              "the "
                  + slot.driverName()
                  + " driver stopped while "
                  + slot.info().uid()
                  + " was in use, so that device's memory stays allocated");
        });
    slot.gate.endChange();
  }

  /** Releases a stand-in whose worker has ended, and returns what was open there, if anything. */
  @Nullable OpenDevice endWithWorker(Deadline deadline) {
    boolean atRest = slot.awaitRest(deadline);
    if (atRest) {
      reporting(slot::retire);
    }
    OpenDevice device = slot.takeOpen();
    if (device != null) {
      // Queues of other devices may still use its memory, so releases wait for those.
      reporting(
          atRest
              ? () -> Releases.all(device::close, device.queues()::reclaim)
              : device.queues()::deviceGone);
      if (!atRest) {
        Objects.requireNonNull(device.worker()).discardMemory();
      }
    }
    slot.gate.endChange();
    return device;
  }

  /** Gives a vacant slot to a driver of the same name. The device starts empty. */
  void refill(Driver successor) {
    slot.setDriver(successor);
    slot.gate.moveTo(SlotState.ACTIVE);
  }

  private void endDevice(Consumer<OpenDevice> end) {
    OpenDevice device = slot.takeOpen();
    if (device != null) {
      reporting(() -> Releases.all(() -> end.accept(device), device.queues()::deviceGone));
    }
  }

  private void reporting(Runnable release) {
    try {
      release.run();
    } catch (RuntimeException | LinkageError failure) {
      log.error(OffloadException.from(failure).within("cannot close " + slot.info().uid()));
    }
  }
}
