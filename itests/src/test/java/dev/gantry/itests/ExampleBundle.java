package dev.gantry.itests;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * An example of a vendor's bundle, built once from a copy outside the checkout. A plugin's build
 * also runs the conformance kit.
 */
public enum ExampleBundle {
  DRIVER("driver", "scratch-driver.jar", "Tests run: [1-9]\\d+, Failures: 0, Errors: 0"),
  /** Only the tests of the extensions that it lacks, and that of a kernel's fault, are skipped. */
  OPENCL("opencl", "opencl-driver.jar", "Tests run: [3-9]\\d, Failures: 0, Errors: 0, Skipped: 11"),
  HANDLER(
      "handler", "desk-handler.jar", "Tests run: [1-9]\\d*, Failures: 0, Errors: 0, Skipped: 0"),
  TOOL("tool", "census-tool.jar", "Tests run: [1-9]\\d*, Failures: 0, Errors: 0, Skipped: 0"),
  APPLICATION("application", "compute-application.jar", "BUILD SUCCESS"),
  /** No example, but a double that is built like one. */
  ACME("../../itests/src/test/fixtures/vendor", "acme-driver.jar", "BUILD SUCCESS");

  private static final String BUILD =
      "d=$(mktemp -d) && cp -r \"$0\"/. \"$d\" && cd \"$d\" && rm -rf target && mvn -B package \"$1\" && cp target/\"$2\" \"$3\"; s=$?; rm -r \"$d\"; exit $s";

  private final String folder;
  private final String jarName;
  private final String wantedOutput;

  ExampleBundle(String folder, String jarName, String wantedOutput) {
    this.folder = folder;
    this.jarName = jarName;
    this.wantedOutput = wantedOutput;
  }

  public synchronized Path jar() {
    Path kept =
        Checkout.ROOT.resolve("itests/target/" + ProcessHandle.current().pid() + "-" + jarName);
    if (!Files.exists(kept)) {
      Outcome build =
          Outcome.of(
              Checkout.ROOT,
              "env",
              this == OPENCL ? Pocl.environment() : List.of(),
              "PATH=" + Checkout.INSTALLATION.resolve("bin") + ":" + System.getenv("PATH"),
              "JAVA_HOME=" + System.getProperty("java.home"),
              "JAVA_TOOL_OPTIONS=-XX:+UseSerialGC -XX:TieredStopAtLevel=1",
              "sh",
              "-c",
              BUILD,
              Checkout.EXAMPLES.resolve(folder),
              "-Dmaven.repo.local=" + BuiltArtifacts.repository(),
              jarName,
              kept);
      assertTrue(build.succeeded().out().matches("(?s).*" + wantedOutput + ".*"), build.out());
      kept.toFile().deleteOnExit();
    }
    return kept;
  }
}
