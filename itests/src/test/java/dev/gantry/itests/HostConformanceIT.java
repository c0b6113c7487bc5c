package dev.gantry.itests;

import dev.gantry.driver.host.HostDriver;
import dev.gantry.itests.doubles.Stand;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import dev.gantry.tck.KernelConformance;
import java.nio.file.Path;
import java.util.Map;

class HostConformanceIT extends KernelConformance {
  @Override
  protected Driver newDriver() {
    return new HostDriver(Stand.context(), Settings.of(Map.of()));
  }

  @Override
  protected Path compile(Path source) {
    return Checkout.hostImage(source);
  }
}
