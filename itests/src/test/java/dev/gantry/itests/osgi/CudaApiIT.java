package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.itests.Gpu;
import java.util.List;

/** The Java API on the CUDA double. */
public class CudaApiIT extends GpuApiTestBase {
  @Override
  protected Gpu gpu() {
    return Gpu.CUDA;
  }

  @Override
  protected void assertNothingIsLeft(List<String> trace) {
    assertTrue(trace.contains("closed device 0 with 0 objects left"), trace::toString);
  }
}
