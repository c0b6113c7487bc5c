package dev.gantry.console;

import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.memory.MemoryPool;
import dev.gantry.core.observe.Meter;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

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
    String held = slot.holdingsEverywhere();
    State state =
        !slot.isDraining() ? State.ACTIVE : held.isEmpty() ? State.DRAINED : State.DRAINING;
    List<OpenDevice> openings =
        Stream.concat(Stream.of(slot), slot.standIns().stream())
            .map(DeviceSlot::peek)
            .filter(Objects::nonNull)
            .toList();
    List<MemoryPool.Use> uses =
        openings.stream()
            .flatMap(
                each ->
                    Stream.of(
                        each.pool(MemoryKind.DEVICE).use(), each.pool(MemoryKind.SHARED).use()))
            .toList();
    OffloadException fault = device == null ? null : device.fault();
    return new DeviceReading(
        slot,
        fault != null ? State.FAULTED : state,
        fault != null ? fault.getMessage() : state == State.DRAINING ? "it holds " + held : "",
        uses.stream().mapToLong(MemoryPool.Use::usedBytes).sum(),
        uses.stream().mapToLong(MemoryPool.Use::idleBytes).sum(),
        openings.stream().mapToLong(each -> each.queues().depth()).sum());
  }

  String uid() {
    return slot.info().uid();
  }

  /** It is empty only while the console stops. */
  Optional<Meter> meter() {
    return Optional.ofNullable(slot.meter());
  }
}
