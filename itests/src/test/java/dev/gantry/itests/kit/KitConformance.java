package dev.gantry.itests.kit;

import dev.gantry.spi.Driver;
import dev.gantry.tck.KernelConformance;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** The conformance kit on whatever vendor's library the loader finds. */
final class KitConformance extends KernelConformance {
  private static final int MAX_TRACE_LINES = 25;

  private static Vendor vendor;
  private static Path image;

  /** Reports each test as it ends, so that a hang or a crash loses only the rest. */
  static void run(Vendor tested, Path kernels, Report report) {
    vendor = tested;
    image = kernels;
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(KitConformance.class))
                .build(),
            new TestExecutionListener() {
              private long startNanos;

              @Override
              public void executionStarted(TestIdentifier test) {
                startNanos = System.nanoTime();
              }

              @Override
              public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                String name = test.getDisplayName().replaceFirst("\\(.*", "");
                Throwable cause = result.getThrowable().orElse(null);
                if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
                  report.skip(name, cause.getMessage());
                } else if (cause != null) {
                  report.print(Report.FAILED, startNanos, name, traceOf(cause));
                } else if (test.isTest()) {
                  report.print(Report.PASSED, startNanos, name, "");
                }
              }
            });
  }

  @Override
  protected Driver newDriver() {
    return vendor.newDriver();
  }

  @Override
  protected Path compile(Path source) {
    return image;
  }

  private static String traceOf(Throwable cause) {
    StringWriter text = new StringWriter();
    cause.printStackTrace(new PrintWriter(text));
    return text.toString().lines().limit(MAX_TRACE_LINES).collect(Collectors.joining("\n"));
  }
}
