package dev.gantry.tool.trace;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gantry.spi.tool.Tool;
import dev.gantry.tck.ToolConformance;
import dev.gantry.tck.Transcript;
import java.nio.file.Path;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.io.TempDir;

/** After each of the kit's programs, the recording has an event for each region. */
class FlightEventsConformanceIT extends ToolConformance {
  @TempDir Path folder;
  private Recording recording;

  @Override
  protected Tool newTool(Transcript transcript) {
    recording = new Recording();
    recording.start();
    return new FlightEvents();
  }

  @Override
  protected void checkOutput(Transcript transcript, int regions) {
    Path file = folder.resolve("app.jfr");
    try (Recording ended = recording) {
      assertDoesNotThrow(() -> ended.dump(file));
    }
    assertEquals(
        regions,
        assertDoesNotThrow(() -> RecordingFile.readAllEvents(file)).stream()
            .filter(event -> event.getEventType().getName().equals("dev.gantry.Target"))
            .filter(event -> event.getString("construct").startsWith("target"))
            .count());
  }
}
