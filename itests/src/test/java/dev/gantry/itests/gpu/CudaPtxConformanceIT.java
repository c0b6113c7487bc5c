package dev.gantry.itests.gpu;

import java.nio.file.Path;

/** The same, with images that libcuda has to compile. */
class CudaPtxConformanceIT extends CudaConformanceIT {
  @Override
  protected Path compile(Path source) {
    return Path.of(super.compile(source) + ".ptx");
  }
}
