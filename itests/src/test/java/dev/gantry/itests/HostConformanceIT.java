package dev.gantry.itests;

import dev.gantry.driver.host.HostDriver;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import dev.gantry.tck.KernelConformance;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.Map;
import org.osgi.framework.BundleContext;

class HostConformanceIT extends KernelConformance {
  @Override
  protected Driver newDriver() {
    Object withoutProperties =
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {BundleContext.class}, (_, _, _) -> null);
    return new HostDriver((BundleContext) withoutProperties, Settings.of(Map.of()));
  }

  @Override
  protected Path compile(Path source) {
    return Checkout.hostImage(source);
  }
}
