package com.example.scratch;

import dev.gantry.spi.Driver;
import dev.gantry.tck.DriverConformance;

class ScratchDriverTest extends DriverConformance {
  @Override
  protected Driver newDriver() {
    return new ScratchDriver();
  }
}
