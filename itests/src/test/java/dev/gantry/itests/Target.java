package dev.gantry.itests;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Where a test's regions run. */
public enum Target {
  HOST(null),
  CUDA(Gpu.CUDA),
  AMDGPU(Gpu.AMDGPU);

  private final Gpu gpu;

  Target(Gpu gpu) {
    this.gpu = gpu;
  }

  /**
   * Builds a source with {@code gantry cc} or {@code fc}, in an environment with these settings.
   */
  public Path compile(Path folder, Path source, String... settings) {
    Path program = folder.resolve("program");
    boolean fortran = source.toString().endsWith(".f90");
    Outcome.of(
            folder,
            "env",
            List.of(settings),
            gpu == null ? List.of() : Gpu.twinMaker(),
            Checkout.GANTRY,
            fortran ? "fc" : "cc",
            gpu == null ? List.of() : "--offload-arch=" + gpu.chip,
            fortran
                ? List.of()
                : List.of("-Wall", "-Wextra", "-Werror", "-lm", "-I" + Checkout.PROGRAMS),
            "-O2",
            source,
            "-o",
            program)
        .succeeded();
    return program;
  }

  public Path image(Path source) {
    return gpu == null ? Checkout.hostImage(source) : gpu.image(source);
  }

  /** Returns the command that takes a program next, and runs it here or not at all. */
  public List<Object> launcher(Object... options) {
    List<Object> words = new ArrayList<>(List.of("env", "OMP_TARGET_OFFLOAD=mandatory"));
    words.addAll(gpu == null ? List.of() : gpu.settings(List.of()));
    words.addAll(List.of(Checkout.GANTRY, "run"));
    words.addAll(List.of(options));
    return words;
  }
}
