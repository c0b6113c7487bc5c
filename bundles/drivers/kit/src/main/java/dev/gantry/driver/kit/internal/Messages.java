package dev.gantry.driver.kit.internal;

import dev.gantry.DeviceInfo;
import dev.gantry.MemoryKind;
import java.util.Locale;

/** Phrases that drivers share. */
public final class Messages {
  private Messages() {}

  public static String cannotAllocate(DeviceInfo device, MemoryKind kind, long sizeBytes) {
    return "cannot allocate "
        + sizeBytes
        + " bytes of "
        + kind.name().toLowerCase(Locale.ROOT)
        + " memory on "
        + device.uid();
  }
}
