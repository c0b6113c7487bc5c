package dev.gantry.core.events;

import dev.gantry.DeviceInfo;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.spi.tool.ToolDevice;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;

/** A device under the number that a front end has given it. */
public final class SlotDevice implements ToolDevice {
  private final int number;
  private final DeviceSlot slot;

  public SlotDevice(int number, DeviceSlot slot) {
    this.number = number;
    this.slot = slot;
  }

  public DeviceSlot slot() {
    return slot;
  }

  @Override
  public int number() {
    return number;
  }

  @Override
  public DeviceInfo info() {
    return slot.info();
  }

  @Override
  public boolean hasHostMemory() {
    return slot.hasHostMemory();
  }

  @Override
  public void read(long deviceAddress, MemorySegment into) {
    requireNative(into);
    if (into.isReadOnly()) {
      throw new IllegalArgumentException("the segment is read-only");
    }
    try {
      slot.inside(device -> device.copyToHost(into.address(), deviceAddress, into.byteSize()));
    } finally {
      Reference.reachabilityFence(into);
    }
  }

  @Override
  public void write(long deviceAddress, MemorySegment from) {
    requireNative(from);
    try {
      slot.inside(device -> device.copyToDevice(deviceAddress, from.address(), from.byteSize()));
    } finally {
      Reference.reachabilityFence(from);
    }
  }

  private static void requireNative(MemorySegment segment) {
    if (!segment.isNative() || !segment.scope().isAlive()) {
      throw new IllegalArgumentException("the segment is on the heap, or closed");
    }
  }
}
