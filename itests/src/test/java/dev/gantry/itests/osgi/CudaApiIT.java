package dev.gantry.itests.osgi;

import dev.gantry.itests.Gpu;

public class CudaApiIT extends GpuApiTestBase {
  @Override
  protected Gpu gpu() {
    return Gpu.CUDA;
  }
}
