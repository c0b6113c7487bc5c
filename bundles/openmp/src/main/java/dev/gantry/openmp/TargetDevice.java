package dev.gantry.openmp;

import dev.gantry.DeviceInfo;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.events.SlotDevice;
import dev.gantry.openmp.binary.Binaries;
import dev.gantry.openmp.binary.DeviceCode;
import dev.gantry.openmp.mapping.DataEnvironment;
import dev.gantry.spi.tool.ToolDevice;
import org.jspecify.annotations.Nullable;

/** A device as OpenMP sees it: a number, a data environment and the program's code. */
final class TargetDevice {
  final int number;
  final DeviceSlot slot;
  final ToolDevice seen;
  final DataEnvironment data;
  final DeviceCode code;

  /** Null on a processor, whose kernels ask libomp for their teams and threads. */
  final @Nullable LaunchPolicy policy;

  /** The opening of the device that its data and code are on. */
  private volatile @Nullable OpenDevice known;

  TargetDevice(
      int number,
      int deviceCount,
      DeviceSlot slot,
      Binaries binaries,
      DeviceRegistry registry,
      boolean attachesAlways) {
    this.number = number;
    this.slot = slot;
    seen = new SlotDevice(number, slot);
    data = new DataEnvironment(number, slot.info(), registry.log(), binaries, attachesAlways);
    code = new DeviceCode(binaries, slot, data, registry, seen, deviceCount);
    policy =
        slot.info().kind() == DeviceInfo.Kind.CPU
            ? null
            : new LaunchPolicy(slot.info(), number, registry.settings());
  }

  /** Enters the gate, with all registered code loaded. Call {@link #leave} afterwards. */
  OpenDevice enter() {
    OpenDevice device = slot.enter();
    try {
      if (!device.equals(known)) {
        adopt(device);
      }
      code.catchUp(device);
      return device;
    } catch (Throwable failure) {
      slot.leave();
      throw failure;
    }
  }

  /** A reinstalled driver's device is empty, which is right only if nothing was mapped. */
  private synchronized void adopt(OpenDevice device) {
    if (device.equals(known)) {
      return;
    }
    if (known != null && data.mappingCount() > 0) {
      throw slot.gone();
    }
    code.forget();
    device.watchMappings(data::mappingCount);
    known = device;
  }

  void leave() {
    slot.leave();
  }

  /** Tells whether the device has data of which the host may have no current copy. */
  boolean holdsData() {
    OpenDevice device = slot.isVacant() ? known : slot.peek();
    return data.mappingCount() > 0 || (device != null && device.allocations().count() > 0);
  }
}
