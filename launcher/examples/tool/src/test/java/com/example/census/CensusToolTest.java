package com.example.census;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gantry.spi.tool.Tool;
import dev.gantry.tck.ToolConformance;
import dev.gantry.tck.Transcript;
import java.util.regex.Pattern;

class CensusToolTest extends ToolConformance {
  private static final Pattern COUNT = Pattern.compile(" ran (\\d+) times");

  @Override
  protected Tool newTool(Transcript transcript) {
    return new CensusTool(transcript);
  }

  @Override
  protected void checkOutput(Transcript transcript, int regions) {
    assertEquals(
        regions,
        COUNT
            .matcher(transcript.lines().toString())
            .results()
            .mapToInt(found -> Integer.parseInt(found.group(1)))
            .sum());
  }
}
