package dev.gantry.itests.gpu;

import dev.gantry.driver.levelzero.LevelZeroDriver;
import dev.gantry.spi.Driver;
import dev.gantry.tck.KernelConformance;
import java.nio.file.Path;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** The conformance kit, on the double. {@link LevelZeroIT} starts its process. */
@EnabledIfSystemProperty(named = LevelZeroSetUp.DOUBLES, matches = ".+")
class LevelZeroConformance extends KernelConformance {
  @Override
  protected Driver newDriver() {
    return new LevelZeroDriver();
  }

  @Override
  protected Path compile(Path source) {
    return LevelZeroSetUp.image(source);
  }
}
