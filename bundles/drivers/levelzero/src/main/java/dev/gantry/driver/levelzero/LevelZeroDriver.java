package dev.gantry.driver.levelzero;

import dev.gantry.DeviceInfo;
import dev.gantry.image.Images;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Driver;
import java.util.ArrayList;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** Offers Intel's GPUs, if libze_loader.so.1 and a driver behind it are there. */
@Component(property = {Driver.NAME + "=levelzero", "gantry.driver.backend:Integer=3"})
public final class LevelZeroDriver implements Driver {
  static final String TRIPLE = "spirv64";

  @Override
  public List<DeviceInfo> devices() {
    List<DeviceInfo> devices = new ArrayList<>();
    for (Adapter adapter : Adapter.all()) {
      devices.add(adapter.describe(devices.size()));
    }
    return devices;
  }

  /** Whether machine code suits the chip shows only when it is loaded. */
  @Override
  public boolean accepts(DeviceInfo device, DeviceImage image) {
    return (image.triple().startsWith(TRIPLE) && !Images.isBitcode(image))
        || ModuleImage.isOlderNativeFormat(image);
  }

  @Override
  public Device open(DeviceInfo device) {
    return new ZeDevice(Adapter.all().get(device.index()), device);
  }
}
