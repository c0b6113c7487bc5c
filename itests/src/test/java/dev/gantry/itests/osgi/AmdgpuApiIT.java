package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.itests.Gpu;
import java.util.List;

/** The Java API on the HSA double. */
public class AmdgpuApiIT extends GpuApiTestBase {
  @Override
  protected Gpu gpu() {
    return Gpu.AMDGPU;
  }

  @Override
  protected void assertNothingIsLeft(List<String> trace) {
    List<String> counts = trace.stream().filter(line -> line.endsWith(" objects left")).toList();
    assertTrue(counts.size() > 2 && counts.getFirst().equals(counts.getLast()), counts::toString);
  }
}
