package com.example.opencl;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import dev.gantry.tck.KernelConformance;
import dev.gantry.tck.Transcript;
import java.io.IOException;
import java.nio.file.Path;

/** It needs an OpenCL device, and the command {@code gantry} on the path. */
class OpenClDriverTest extends KernelConformance {
  @Override
  protected Driver newDriver() {
    return new OpenClDriver(new Settings(System::getenv), new Transcript());
  }

  @Override
  protected Path compile(Path source) throws IOException {
    Path image = source.resolveSibling("kernels.spv");
    Process compiler =
        new ProcessBuilder(
                "gantry",
                "cc",
                "--kernel",
                "--offload-arch=spirv64",
                source.toString(),
                "-o",
                image.toString())
            .redirectErrorStream(true)
            .start();
    String said = compiler.inputReader().readAllAsString();
    assertEquals(0, compiler.onExit().join().exitValue(), said);
    return image;
  }
}
