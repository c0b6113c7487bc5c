package dev.gantry.ompt;

import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.events.ProgramStart;
import dev.gantry.core.events.SlotDevice;
import dev.gantry.spi.tool.ToolDevice;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The numbers by which one C tool knows the devices. OpenMP and the other APIs count differently,
 * and OMPT has room for one number. So a device keeps that of the first API to show it, or takes
 * the next free one.
 */
final class DeviceNumbers {
  private final ProgramStart program;
  private final Map<DeviceSlot, Integer> numbers = new ConcurrentHashMap<>();
  private final Set<Integer> taken = ConcurrentHashMap.newKeySet();

  DeviceNumbers(ProgramStart program) {
    this.program = program;
  }

  /** Returns false if the tool knows the device already. One thread at a time. */
  boolean add(ToolDevice device) {
    if (numbers.containsKey(slotOf(device))) {
      return false;
    }
    int number = device.number();
    while (number == program.hostNumber() || !taken.add(number)) {
      number++;
    }
    numbers.put(slotOf(device), number);
    return true;
  }

  int of(ToolDevice device) {
    return Objects.requireNonNull(numbers.get(slotOf(device)));
  }

  int host() {
    int number = program.hostNumber();
    return taken.contains(number) ? ProgramStart.INITIAL_DEVICE : number;
  }

  private static DeviceSlot slotOf(ToolDevice device) {
    return ((SlotDevice) device).slot();
  }
}
