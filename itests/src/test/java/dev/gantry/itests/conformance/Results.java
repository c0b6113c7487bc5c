package dev.gantry.itests.conformance;

import java.io.PrintWriter;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Runs tests from within a test, or as a process of their own. */
public final class Results {
  private Results() {}

  static TestExecutionSummary of(DiscoverySelector tests) {
    SummaryGeneratingListener listener = new SummaryGeneratingListener();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(tests)
                .filters(EngineFilter.includeEngines("junit-jupiter"))
                .build(),
            listener);
    return listener.getSummary();
  }

  /** Runs the class that is named, and prints its count. */
  public static void main(String[] arguments) {
    TestExecutionSummary summary = of(DiscoverySelectors.selectClass(arguments[0]));
    summary.printFailuresTo(new PrintWriter(System.err, true));
    System.out.println(
        summary.getTestsSucceededCount() + " of " + summary.getTestsFoundCount() + " passed");
  }
}
