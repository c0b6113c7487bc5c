package dev.gantry.itests.tools;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.itests.ExampleBundle;
import dev.gantry.itests.Subject;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example of a vendor's tool, which comes and goes while regions run. */
class LiveToolIT {
  @TempDir Path folder;

  @Test
  void isToldOfWhatExistsAndLeavesTheProgramUnharmed() throws IOException {
    try (Subject subject = new Subject(folder, Subject.compile(folder, true))) {
      assertEquals(41, subject.ask("openmp"));
      subject.ask("start");
      for (int visit = 0; visit < 3; visit++) {
        subject.plugin("install", ExampleBundle.TOOL.jar()).ended(0, "");
        subject.ask("openmp");
        subject.plugin("remove", "census-tool").ended(0, "");
        subject.ask("openmp");
      }
      assertEquals(1, subject.ask("stop"));
      String visit =
          "gantry: census: device 0 has \\S+/subject\n"
              + "(gantry: census: loop:\\d+ ran \\d+ times, with .* outside its kernel\n)?"
              + "gantry: census: offload:\\d+ ran 1 times, with .* outside its kernel\n";
      assertTrue(subject.errors().matches("(" + visit + "){3}"), subject.errors());
    }
  }
}
