package dev.gantry.tool.trace;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gantry.itests.Outcome;
import dev.gantry.spi.tool.Tool;
import dev.gantry.tck.ToolConformance;
import dev.gantry.tck.Transcript;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

/** After each of the kit's programs, the file is JSON and has a slice for each region. */
class TimelineConformanceIT extends ToolConformance {
  @TempDir Path folder;

  @Override
  protected Tool newTool(Transcript transcript) {
    return new Timeline(
        assertDoesNotThrow(() -> TraceFile.create(folder + "/trace.json", transcript.rank())),
        transcript);
  }

  @Override
  protected void checkOutput(Transcript transcript, int regions) {
    String count =
        "[.traceEvents[] | select(.cat == \"construct\" and (.name | startswith(\"target\")))] | length";
    assertEquals(regions + "\n", Outcome.of(folder, "jq", count, "trace.json").ended(0, "").out());
  }
}
