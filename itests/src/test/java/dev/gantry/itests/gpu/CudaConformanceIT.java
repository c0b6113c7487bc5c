package dev.gantry.itests.gpu;

import dev.gantry.driver.cuda.CudaDriver;
import dev.gantry.itests.Gpu;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import dev.gantry.tck.KernelConformance;
import java.nio.file.Path;
import java.util.Map;

class CudaConformanceIT extends KernelConformance {
  @Override
  protected Driver newDriver() {
    Gpu.CUDA.loadDouble();
    return new CudaDriver(Settings.of(Map.of()));
  }

  @Override
  protected Path compile(Path source) {
    return Gpu.CUDA.image(source);
  }

  @Override
  protected boolean survivesAFault() {
    return true;
  }
}
