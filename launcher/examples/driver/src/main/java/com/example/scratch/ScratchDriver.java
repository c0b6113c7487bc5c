package com.example.scratch;

import dev.gantry.DeviceInfo;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Driver;
import java.util.List;
import java.util.Map;
import org.osgi.service.component.annotations.Component;

/** Offers one device that stores and copies data, and runs no code. */
@Component(property = Driver.NAME + "=scratch")
public final class ScratchDriver implements Driver {
  @Override
  public List<DeviceInfo> devices() {
    return List.of(
        new DeviceInfo(
            0,
            "scratch-0",
            "Scratch memory",
            "Example",
            DeviceInfo.Kind.GPU,
            "none",
            ScratchDevice.CAPACITY_BYTES,
            1,
            false,
            Map.of()));
  }

  @Override
  public boolean accepts(DeviceInfo device, DeviceImage image) {
    return false;
  }

  @Override
  public Device open(DeviceInfo device) {
    return new ScratchDevice();
  }
}
