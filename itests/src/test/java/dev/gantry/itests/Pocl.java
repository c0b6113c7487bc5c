package dev.gantry.itests;

import java.nio.file.Path;
import java.util.List;

/** PoCL, an OpenCL platform that runs kernels on the processor. */
public final class Pocl {
  private static final Path TARGET = Checkout.ROOT.resolve("itests/target");

  private Pocl() {}

  /** Returns its installation, which also has Khronos's headers. */
  public static synchronized Path prefix() {
    return Path.of(
        Outcome.of(
                TARGET,
                "bash",
                "-c",
                ". \"$0\" && require_pocl",
                Checkout.ROOT.resolve("launcher/dist/scripts/prerequisites.sh"))
            .succeeded()
            .out()
            .strip());
  }

  /** Returns the variables that make it the machine's only platform. */
  public static List<String> environment() {
    return List.of(
        "OCL_ICD_VENDORS=" + prefix().resolve("etc/OpenCL/vendors"),
        "POCL_CACHE_DIR=" + TARGET.resolve("pocl-cache"));
  }
}
