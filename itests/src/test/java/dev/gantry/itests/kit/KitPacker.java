package dev.gantry.itests.kit;

import dev.gantry.itests.Checkout;
import dev.gantry.itests.Gpu;
import dev.gantry.itests.Outcome;
import dev.gantry.itests.TestProgram;
import dev.gantry.itests.gpu.LevelZeroSetUp;
import dev.gantry.itests.rpc.ClientsIT;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** Builds into a folder what {@link KitRunner} runs. itests/gpu-kit calls it. */
public final class KitPacker {
  private KitPacker() {}

  /** Takes that folder, CUDA's headers, and optionally a place for a copy of the doubles. */
  public static void main(String[] args) throws IOException {
    Path kit = Path.of(args[0]);
    Path conformance =
        Checkout.ROOT.resolve("bundles/tck/src/main/resources/dev/gantry/tck/conformance.c");
    for (Gpu gpu : Gpu.values()) {
      Path folder = Files.createDirectories(kit.resolve(gpu.driver));
      Files.createDirectory(folder.resolve("programs"));
      Files.copy(gpu.image(conformance), folder.resolve("conformance.image"));
      Files.copy(gpu.image(Checkout.CALLERS), folder.resolve("callers.image"));
      TestProgram.allIn(Checkout.PROGRAMS).parallelStream()
          .filter(program -> program.runsOn(gpu) && program.doubleSettings().isEmpty())
          .forEach(program -> KitRunner.LEVELS.forEach(level -> pack(gpu, program, level, folder)));
    }
    Files.copy(
        LevelZeroSetUp.image(conformance),
        Files.createDirectory(kit.resolve("levelzero")).resolve("conformance.image"));
    ClientsIT.launcherIn(kit);
    Path benchmarks = Checkout.ROOT.resolve("itests/benchmarks");
    Files.copy(
        Gpu.CUDA.image(benchmarks.resolve("cuda_kernels.c")), kit.resolve("cuda/benchmark.image"));
    Gpu.CUDA.compile(
        "cc",
        kit.resolve("cuda/benchmark"),
        "-O2",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-isystem",
        args[1],
        benchmarks.resolve("beside_cuda.c"));
    Gpu.CUDA.compile(
        "cc", kit.resolve("cuda/round_trip"), "-O2", benchmarks.resolve("round_trip.c"));
    if (args.length > 2) {
      Outcome.of(kit, "cp", "-a", Gpu.doubles(), args[2]).succeeded();
    }
  }

  private static void pack(Gpu gpu, TestProgram program, String level, Path folder) {
    try {
      Path source = folder.resolve("programs").resolve(program.name());
      Files.createDirectories(source.getParent());
      Files.copy(program.source(), source, StandardCopyOption.REPLACE_EXISTING);
      program.buildFor(gpu, List.of(level), Path.of(source + level));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
