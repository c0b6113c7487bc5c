package dev.gantry.spi.tool;

import dev.gantry.DeviceInfo;
import java.lang.foreign.MemorySegment;
import org.osgi.annotation.versioning.ProviderType;

/** A device, as tools see it. It is the same object in every event. */
@ProviderType
public interface ToolDevice {
  /** Returns the number by which the program knows it. */
  int number();

  /** Returns what its driver says of it. */
  DeviceInfo info();

  /** Tells whether its addresses are ordinary addresses of this process. */
  boolean hasHostMemory();

  /** Fills a native segment from the device's memory. No tool is told. */
  void read(long deviceAddress, MemorySegment into);

  /** Copies a native segment to the device's memory. No tool is told. */
  void write(long deviceAddress, MemorySegment from);
}
