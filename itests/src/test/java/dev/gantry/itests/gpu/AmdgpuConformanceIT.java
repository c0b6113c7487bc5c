package dev.gantry.itests.gpu;

import dev.gantry.driver.amdgpu.AmdgpuDriver;
import dev.gantry.itests.Gpu;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import dev.gantry.tck.KernelConformance;
import java.nio.file.Path;
import java.util.Map;

class AmdgpuConformanceIT extends KernelConformance {
  @Override
  protected Driver newDriver() {
    Gpu.AMDGPU.loadDouble();
    return new AmdgpuDriver(Settings.of(Map.of()));
  }

  @Override
  protected Path compile(Path source) {
    return Gpu.AMDGPU.image(source);
  }

  @Override
  protected boolean survivesAFault() {
    return true;
  }
}
