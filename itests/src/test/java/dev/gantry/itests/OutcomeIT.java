package dev.gantry.itests;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutcomeIT {
  /** JUnit interrupts a test that is out of time, which may be before its command is. */
  @Test
  void anInterruptedCommandIsDescribedAndKilled(@TempDir Path folder) throws Exception {
    Thread.currentThread().interrupt();
    String message = assertThrows(Hang.class, () -> Outcome.of(folder, "sleep", 600)).getMessage();
    Matcher heading = Pattern.compile("process (\\d+), \\S*/sleep:").matcher(message);
    assertTrue(heading.find(), message);
    for (ProcessHandle left :
        ProcessHandle.of(Long.parseLong(heading.group(1))).stream().toList()) {
      left.onExit().get(1, TimeUnit.MINUTES);
    }
  }
}
