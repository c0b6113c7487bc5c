package dev.gantry.tool.check;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.spi.tool.Tool;
import dev.gantry.tck.ToolConformance;
import dev.gantry.tck.Transcript;
import java.lang.reflect.Proxy;
import java.util.List;

/** The checker's four tools as one. The kit's programs are correct, so it must find no bug. */
class CheckerConformanceIT extends ToolConformance {
  @Override
  protected Tool newTool(Transcript transcript) {
    Findings findings = new Findings(transcript);
    Tool bounds = new BoundsCheck(findings, _ -> false);
    List<Tool> tools =
        List.of(new ContentCheck(findings, _ -> false), bounds, new WasteCheck(findings), findings);
    return (Tool)
        Proxy.newProxyInstance(
            Tool.class.getClassLoader(),
            new Class<?>[] {Tool.class},
            (_, callback, arguments) -> {
              if (callback.getReturnType() != void.class) {
                return callback.invoke(bounds, arguments);
              }
              for (Tool tool : tools) {
                callback.invoke(tool, arguments);
              }
              return null;
            });
  }

  @Override
  protected void checkOutput(Transcript transcript, int regions) {
    assertTrue(
        transcript.lines().getLast().startsWith("check: 0 bugs"), transcript.lines()::toString);
  }
}
