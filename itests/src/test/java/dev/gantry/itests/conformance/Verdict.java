package dev.gantry.itests.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** What the kit has to say of a plugin. */
final class Verdict {
  private Verdict() {}

  static void passesAll(Class<?> tests) {
    TestExecutionSummary summary = Results.of(DiscoverySelectors.selectClass(tests));
    assertEquals(List.of(), failuresOf(summary));
    assertTrue(summary.getTestsSucceededCount() > 0);
  }

  static void fails(Class<?> tests, String test, String reason) {
    List<String> failures = failuresOf(Results.of(DiscoverySelectors.selectMethod(tests, test)));
    assertTrue(failures.size() == 1 && failures.getFirst().contains(reason), failures::toString);
  }

  private static List<String> failuresOf(TestExecutionSummary summary) {
    return summary.getFailures().stream().map(each -> each.getException().toString()).toList();
  }
}
