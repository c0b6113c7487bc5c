package dev.gantry.itests.tools;

import dev.gantry.itests.Checkout;
import dev.gantry.itests.Outcome;
import dev.gantry.itests.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code gantry check} as a command. The programs in tools/ show each finding. */
@Execution(ExecutionMode.CONCURRENT)
class CheckIT {
  private static final String NO_BUG = "(gantry: check: waste: .*\n)*gantry: check: 0 bugs .*";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"heat.c", "report.f90"})
  void findsNoBugInAnExample(String name) {
    Outcome.of(folder, Checkout.GANTRY, "check", Checkout.EXAMPLES.resolve(name)).ended(0, NO_BUG);
  }

  @Test
  void namesStayText() throws IOException {
    Files.writeString(
        folder.resolve("odd.c"),
        """
        #line 1 "%s%n\\033[2J\\n.c"
        int main(void) {
          int cells[8];
        #pragma omp target map(from : cells)
          cells[0] = 1;
          return !cells[1];
        }
        """);
    Outcome.of(folder, Checkout.GANTRY, "check", "odd.c")
        .ended(
            1,
            "gantry: check: bug: %s%n\\P{Cntrl}+.c:5:\\d+: uninitialised data: 'cells' \\P{Cntrl}*\n.*1 bug .*");
  }

  @Test
  void withoutDebugInformationItGivesFunctionsLinesAndSizes() {
    Path program = Target.HOST.compile(folder, Checkout.PROGRAMS.resolve("tools/checked_bugs.c"));
    Outcome.of(folder, Checkout.GANTRY, "check", program, "unwritten")
        .ended(
            1,
            ".* write_result:\\d+: uninitialised data: an item of 800 bytes .*\n.*compile with -g to see names and lines");
  }
}
