package dev.gantry.itests;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The example driver, built once from a copy outside the checkout. That build also runs the
 * conformance kit.
 */
public final class ExampleDriver {
  private ExampleDriver() {}

  public static synchronized Path jar() {
    Path kept =
        Checkout.ROOT.resolve(
            "itests/target/" + ProcessHandle.current().pid() + "-scratch-driver.jar");
    if (!Files.exists(kept)) {
      String script =
          "d=$(mktemp -d) && cp -r \"$0\"/pom.xml \"$0\"/src \"$d\" && cd \"$d\" && mvn -B package \"$1\" && cp target/scratch-driver.jar \"$2\"; s=$?; rm -r \"$d\"; exit $s";
      Outcome build =
          Outcome.of(
              Checkout.ROOT,
              "env",
              "JAVA_HOME=" + System.getProperty("java.home"),
              "sh",
              "-c",
              script,
              Checkout.EXAMPLES.resolve("driver"),
              "-Dmaven.repo.local=" + System.getProperty("gantry.repository"),
              kept);
      assertTrue(
          build
              .succeeded()
              .out()
              .matches("(?s).*Tests run: [1-9]\\d+, Failures: 0, Errors: 0, Skipped: 0.*"),
          build.out());
      kept.toFile().deleteOnExit();
    }
    return kept;
  }
}
