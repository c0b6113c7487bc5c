package dev.gantry.core.events;

import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.tool.Image;
import dev.gantry.spi.tool.Storage;
import dev.gantry.spi.tool.ToolDevice;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** One load of an image. */
public record LoadedImage(
    long id, ToolDevice device, String path, DeviceImage code, List<Storage> variables)
    implements Image {
  private static final AtomicLong LOADS = new AtomicLong();

  public LoadedImage(ToolDevice device, String path, DeviceImage code) {
    this(LOADS.incrementAndGet(), device, path, code, List.of());
  }

  public LoadedImage with(List<Storage> declared) {
    return new LoadedImage(id, device, path, code, List.copyOf(declared));
  }
}
