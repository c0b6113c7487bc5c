package dev.gantry.console;

import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.memory.MemoryPool;
import dev.gantry.core.observe.Meter;
import java.util.Locale;
import java.util.Optional;

/**
 * One device at one moment.
 *
 * @param detail why it is not active, or nothing
 * @param usedBytes its own and shared memory, in the pools' blocks
 */
record DeviceReading(
    DeviceSlot slot, State state, String detail, long usedBytes, long idleBytes, long queueDepth) {
  /** What an operator can expect of it. */
  enum State {
    ACTIVE,
    DRAINING,
    DRAINED,
    FAULTED,
    LOST,
    CLOSED;

    String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static DeviceReading of(DeviceSlot slot) {
    OpenDevice device = slot.peek();
    if (slot.isVacant()) {
      return new DeviceReading(
          slot, slot.isLost() ? State.LOST : State.CLOSED, slot.gone().getMessage(), 0, 0, 0);
    }
    String held = slot.holdings();
    State state =
        !slot.isDraining() ? State.ACTIVE : held.isEmpty() ? State.DRAINED : State.DRAINING;
    if (device == null) {
      return new DeviceReading(slot, state, "", 0, 0, 0);
    }
    MemoryPool.Use own = device.pool(MemoryKind.DEVICE).use();
    MemoryPool.Use shared = device.pool(MemoryKind.SHARED).use();
    OffloadException fault = device.fault();
    return new DeviceReading(
        slot,
        fault != null ? State.FAULTED : state,
        fault != null ? fault.getMessage() : state == State.DRAINING ? "it holds " + held : "",
        own.usedBytes() + shared.usedBytes(),
        own.idleBytes() + shared.idleBytes(),
        device.queues().depth());
  }

  String uid() {
    return slot.info().uid();
  }

  /** It is empty only while the console stops. */
  Optional<Meter> meter() {
    return Optional.ofNullable(slot.meter());
  }
}
