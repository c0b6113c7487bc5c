package dev.gantry.itests.gpu;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.itests.Checkout;
import dev.gantry.itests.Gpu;
import dev.gantry.itests.Outcome;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/**
 * The drivers that tests put behind the real loader. The loader reads its variables once, as it is
 * loaded, which any other test may have caused; so tests of a driver run in a process of their own.
 */
public final class LevelZeroSetUp {
  /** The property by which such a process knows the folder of the doubles. */
  static final String DOUBLES = "gantry.doubles";

  static final Path SOURCES = Checkout.ROOT.resolve("itests/doubles/levelzero");
  static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

  private static final List<String> VALIDATION =
      List.of("ZE_ENABLE_VALIDATION_LAYER=1", "ZE_ENABLE_PARAMETER_VALIDATION=1");

  private LevelZeroSetUp() {}

  /** Runs the tests of a class, and prints those that fail and how many passed. */
  public static void main(String[] args) {
    SummaryGeneratingListener listener = new SummaryGeneratingListener();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(args[0]))
                .filters(EngineFilter.includeEngines("junit-jupiter"))
                .build(),
            listener);
    listener.getSummary().printFailuresTo(new PrintWriter(System.err, true), 12);
    System.out.printf(
        "%d of %d passed%n",
        listener.getSummary().getTestsSucceededCount(),
        listener.getSummary().getTestsFoundCount() - listener.getSummary().getTestsAbortedCount());
  }

  /**
   * Requires all tests of a class that are not skipped to pass in a new process, with nothing on
   * stderr.
   */
  static void passes(Path folder, List<String> settings, Class<?> tests) {
    String summary =
        Outcome.of(
                folder,
                "env",
                settings,
                JAVA,
                "--enable-native-access=ALL-UNNAMED",
                "-Dgantry.root=" + Checkout.ROOT,
                "-D" + DOUBLES + "=" + doubles(),
                "-cp",
                System.getProperty("java.class.path"),
                LevelZeroSetUp.class.getName(),
                tests.getName())
            .ended(0, "")
            .out();
    assertTrue(summary.matches("([1-9]\\d*) of \\1 passed\n"), summary);
  }

  /** Returns the arguments of {@code env} that select the double, with two devices. */
  public static List<String> onDouble(String... more) {
    List<String> settings = new ArrayList<>(VALIDATION);
    settings.add("ZE_ENABLE_ALT_DRIVERS=" + doubles().resolve("levelzero/libze_double.so"));
    settings.add("GPU_DOUBLE_TWINS=" + doubles().resolve("twins"));
    settings.add("GPU_DOUBLE_DEVICES=2");
    settings.addAll(List.of(more));
    return settings;
  }

  /** Likewise for Intel's driver, which then writes commands to a file instead of running them. */
  static List<String> capturing(boolean discrete) {
    List<String> settings = new ArrayList<>(VALIDATION);
    settings.addAll(List.of("NEOReadDebugKeys=1", "SetCommandStreamReceiver=1"));
    settings.addAll(
        discrete
            ? List.of("ProductFamilyOverride=pvc", "HardwareInfoOverride=8x8x8")
            : List.of("ProductFamilyOverride=skl"));
    return settings;
  }

  /** Compiles plain kernels and their twin, once for each name of a source. */
  public static Path image(Path source) {
    Path image = doubles().resolve(source.getFileName() + ".spv");
    return Checkout.madeOnce(
        image,
        () -> {
          // Other JVMs look for it too, and must not find it before its twin.
          Path own = doubles().resolve(ProcessHandle.current().pid() + "-" + image.getFileName());
          compile(own, "--offload-arch=spirv64", Checkout.PLAIN_KERNELS, source);
          assertTrue(own.toFile().renameTo(image.toFile()));
        });
  }

  /** Builds an OpenMP program for SPIR-V. */
  static Path region(Path folder) {
    return compile(
        folder.resolve("region"),
        "-O2",
        "-fopenmp-targets=spirv64-intel",
        "-nogpulib",
        "-Xoffload-linker",
        "--create-library",
        SOURCES.resolve("subjects/region.c"));
  }

  /** Runs {@code gantry cc}, and makes the twin of what it builds. */
  private static Path compile(Path output, Object... arguments) {
    Outcome.of(
            output.getParent(),
            SOURCES.resolve("make-twin"),
            doubles(),
            Checkout.GANTRY,
            "cc",
            List.of(arguments),
            "-o",
            output)
        .succeeded();
    return output;
  }

  private static synchronized Path doubles() {
    String given = System.getProperty(DOUBLES);
    Path folder = given != null ? Path.of(given) : Gpu.doubles();
    if (!Files.exists(folder.resolve("levelzero"))) {
      Outcome.of(folder, SOURCES.resolve("build"), folder).ended(0, "");
    }
    return folder;
  }
}
