package dev.gantry.itests.kit;

import dev.gantry.DeviceInfo;
import dev.gantry.OffloadException;
import dev.gantry.driver.amdgpu.AmdgpuDriver;
import dev.gantry.driver.cuda.CudaDriver;
import dev.gantry.driver.levelzero.LevelZeroDriver;
import dev.gantry.itests.Gpu;
import dev.gantry.itests.Outcome;
import dev.gantry.itests.TestProgram;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import dev.gantry.tck.KernelConformance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** Runs the GPU kit on a machine, and writes the report to stdout. */
public final class KitRunner {
  static final List<String> LEVELS = List.of("-O0", "-O2");

  /** Each has a context of its own on the GPU. */
  private static final int MAX_AT_ONCE = 6;

  /** So many that their warps have to share the ports. */
  private static final int GROUPS_BEYOND_PORTS = 2000;

  private static final int GPU_TRIPS = 5000;

  private static final Path KIT = Path.of(System.getProperty("kit", "."));
  private static final Path GANTRY = KIT.resolve("gantry/bin/gantry");

  /** The conformance kit on whatever vendor's library the loader finds. */
  static final class Conformance extends KernelConformance {
    static Supplier<Driver> driver;
    static String folder;

    @Override
    protected Driver newDriver() {
      return driver.get();
    }

    @Override
    protected Path compile(Path source) {
      return KIT.resolve(folder).resolve("conformance.image");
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
    if (announce(new LevelZeroDriver(), "spirv64") != null) {
      runner.runConformance(LevelZeroDriver::new, "levelzero");
      tested++;
    }
    System.out.println(
        tested == 0
            ? "FAILED: no GPU"
            : runner.failures == 0 ? "ALL PASSED" : runner.failures + " FAILED");
    System.exit(tested == 0 || runner.failures > 0 ? 1 : 0);
  }

  private static Driver driverOf(Gpu gpu) {
    return switch (gpu) {
      case AMDGPU -> new AmdgpuDriver(Settings.of(Map.of()));
      case CUDA -> new CudaDriver(Settings.of(Map.of()));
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

  /** Returns a driver's first device, or null. */
  private static DeviceInfo announce(Driver driver, String chip) {
    try {
      DeviceInfo device = driver.devices().getFirst();
      System.out.println(
          "== " + device.name() + " (" + device.target() + "), with code for " + chip);
      return device;
    } catch (OffloadException absent) {
      return null;
    }
  }

  private boolean test(Gpu gpu) throws IOException {
    DeviceInfo device = announce(driverOf(gpu), gpu.chip);
    if (device == null) {
      return false;
    }
    if (gpu == Gpu.CUDA) {
      benchmark(device.name().endsWith(" double"));
    }
    runPrograms(gpu);
    runPlainCallers(gpu, device.name().endsWith(" double") ? 4 : GROUPS_BEYOND_PORTS);
    runConformance(() -> driverOf(gpu), gpu.driver);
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
    if (!onDouble) {
      outcome = Outcome.of(KIT, settings(), GANTRY, "run", "cuda/round_trip", GPU_TRIPS);
      System.out.print(outcome.out());
      report("round trips", outcome.status() == 0 ? null : outcome.err());
    }
  }

  private void runPrograms(Gpu gpu) throws IOException {
    Path work = Files.createTempDirectory(KIT, "work");
    int cores = Runtime.getRuntime().availableProcessors();
    try (ExecutorService pool = Executors.newFixedThreadPool(Math.min(cores, MAX_AT_ONCE))) {
      for (TestProgram program : TestProgram.allIn(KIT.resolve(gpu.driver).resolve("programs"))) {
        LEVELS.forEach(level -> pool.execute(() -> runProgram(program, level, work)));
      }
    }
  }

  private void runProgram(TestProgram program, String level, Path work) {
    try {
      program.runAll(work, settings(), List.of(GANTRY, "run"), Path.of(program.source() + level));
      report(program + " " + level, null);
    } catch (AssertionError | IOException | RuntimeException failure) {
      report(program + " " + level, failure.toString());
    }
  }

  private void runPlainCallers(Gpu gpu, int groups) {
    Outcome outcome =
        Outcome.of(
            KIT, settings(), GANTRY, "run", "./launch", gpu.driver + "/callers.image", groups, 256);
    report("calls from plain kernels", outcome.status() == 0 ? null : outcome.toString());
  }

  private void runConformance(Supplier<Driver> driver, String folder) {
    Conformance.driver = driver;
    Conformance.folder = folder;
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
    long skipped = listener.getSummary().getTestsAbortedCount();
    report(
        passed + " conformance tests, and " + skipped + " skipped",
        passed > 0 ? null : "none passed");
  }

  private synchronized void report(String what, String failure) {
    failures += failure == null ? 0 : 1;
    System.out.println(failure == null ? "ok     " + what : "FAILED " + what + ": " + failure);
  }
}
