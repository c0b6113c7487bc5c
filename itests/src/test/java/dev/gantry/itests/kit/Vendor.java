package dev.gantry.itests.kit;

import dev.gantry.driver.amdgpu.AmdgpuDriver;
import dev.gantry.driver.cuda.CudaDriver;
import dev.gantry.driver.levelzero.LevelZeroDriver;
import dev.gantry.itests.Gpu;
import dev.gantry.itests.gpu.LevelZeroSetUp;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;

/** A maker of GPUs, for whom a kit has a folder. It goes by the name of its driver. */
enum Vendor {
  CUDA(Gpu.CUDA),
  AMDGPU(Gpu.AMDGPU),
  LEVELZERO(null);

  /** Null where Gantry has no device runtime for OpenMP. */
  final Gpu gpu;

  Vendor(Gpu gpu) {
    this.gpu = gpu;
  }

  static Vendor named(String name) {
    return valueOf(name.toUpperCase(Locale.ROOT));
  }

  String chip() {
    return gpu == null ? "spirv64" : gpu.chip;
  }

  Driver newDriver() {
    return switch (this) {
      case CUDA -> new CudaDriver(Settings.of(Map.of()));
      case AMDGPU -> new AmdgpuDriver(Settings.of(Map.of()));
      case LEVELZERO -> new LevelZeroDriver();
    };
  }

  Path image(Path source) {
    return gpu == null ? LevelZeroSetUp.image(source) : gpu.image(source);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
