package dev.gantry.itests.kit;

import dev.gantry.DeviceInfo;
import dev.gantry.OffloadException;
import dev.gantry.driver.amdgpu.AmdgpuDriver;
import dev.gantry.driver.cuda.CudaDriver;
import dev.gantry.itests.Gpu;
import dev.gantry.itests.Outcome;
import dev.gantry.itests.TestProgram;
import dev.gantry.spi.Driver;
import dev.gantry.tck.KernelConformance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** Runs the GPU kit on a machine, and writes the report to stdout. */
public final class KitRunner {
  static final List<String> LEVELS = List.of("-O0", "-O2");

  private static final Path KIT = Path.of(System.getProperty("kit", "."));
  private static final Path GANTRY = KIT.resolve("gantry/bin/gantry");

  /** The conformance kit on whatever vendor's library the loader finds. */
  static final class Conformance extends KernelConformance {
    static Gpu gpu;

    @Override
    protected Driver newDriver() {
      return driverOf(gpu);
    }

    @Override
    protected Path compile(Path source) {
      return KIT.resolve(gpu.driver).resolve("conformance.image");
    }
  }

  private int failures;

  public static void main(String[] args) throws IOException {
    KitRunner runner = new KitRunner();
    System.out.println(Outcome.of(KIT, "env", settings(), GANTRY, "devices").out());
    int tested = 0;
    for (Gpu gpu : Gpu.values()) {
      tested += runner.test(gpu) ? 1 : 0;
    }
    System.out.println(
        tested == 0
            ? "FAILED: no GPU"
            : runner.failures == 0 ? "ALL PASSED" : runner.failures + " FAILED");
    System.exit(tested == 0 || runner.failures > 0 ? 1 : 0);
  }

  private static Driver driverOf(Gpu gpu) {
    return switch (gpu) {
      case AMDGPU -> new AmdgpuDriver(Map.of());
      case CUDA -> new CudaDriver(Map.of());
    };
  }

  /** Puts back what {@link Outcome} takes away. */
  private static List<String> settings() {
    List<String> settings = new ArrayList<>(List.of("env"));
    Outcome.GPU_FILTERS.forEach(name -> settings.addAll(List.of("-u", name)));
    Stream.concat(Outcome.GPU_FILTERS.stream(), Stream.of("LD_LIBRARY_PATH"))
        .filter(name -> System.getenv(name) != null)
        .forEach(name -> settings.add(name + "=" + System.getenv(name)));
    return settings;
  }

  private boolean test(Gpu gpu) throws IOException {
    DeviceInfo device;
    try {
      device = driverOf(gpu).devices().getFirst();
    } catch (OffloadException absent) {
      return false;
    }
    System.out.println(
        "== " + device.name() + " (" + device.target() + "), with code for " + gpu.chip);
    if (gpu == Gpu.CUDA) {
      benchmark(device.name().endsWith(" double"));
    }
    runPrograms(gpu);
    runConformance(gpu);
    return true;
  }

  private void benchmark(boolean onDouble) {
    Outcome outcome =
        Outcome.of(
            KIT,
            settings(),
            GANTRY,
            "run",
            "cuda/benchmark",
            "cuda/benchmark.image",
            onDouble ? List.of("check") : List.of());
    System.out.print(outcome.out());
    report("benchmark", outcome.status() == 0 ? null : outcome.err());
  }

  private void runPrograms(Gpu gpu) throws IOException {
    Path work = Files.createTempDirectory(KIT, "work");
    for (TestProgram program : TestProgram.allIn(KIT.resolve(gpu.driver).resolve("programs"))) {
      for (String level : LEVELS) {
        try {
          program.runAll(
              work, settings(), List.of(GANTRY, "run"), Path.of(program.source() + level));
          report(program + " " + level, null);
        } catch (AssertionError failure) {
          report(program + " " + level, failure.getMessage());
        }
      }
    }
  }

  private void runConformance(Gpu gpu) {
    Conformance.gpu = gpu;
    SummaryGeneratingListener listener = new SummaryGeneratingListener();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(Conformance.class))
                .build(),
            listener);
    listener
        .getSummary()
        .getFailures()
        .forEach(
            failure ->
                report(
                    failure.getTestIdentifier().getDisplayName(),
                    failure.getException().toString()));
    long passed = listener.getSummary().getTestsSucceededCount();
    report(passed + " conformance tests", passed > 0 ? null : "none passed");
  }

  private void report(String what, String failure) {
    failures += failure == null ? 0 : 1;
    System.out.println(failure == null ? "ok     " + what : "FAILED " + what + ": " + failure);
  }
}
