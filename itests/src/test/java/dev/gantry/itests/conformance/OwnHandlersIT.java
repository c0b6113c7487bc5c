package dev.gantry.itests.conformance;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.itests.Outcome;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Gantry's handlers pass the conformance kit, each in a process that has the library it calls. */
class OwnHandlersIT {
  @TempDir Path folder;

  @Test
  void theCLibrary() {
    passes(LibcConformance.class, List.of());
  }

  @Test
  void fortranOnFlangsRuntime() {
    Outcome.of(
            folder,
            "sh",
            "-c",
            "clang-22 -shared -Wl,--whole-archive $(find -L \"$(flang-22 -print-resource-dir)/lib\""
                + " -name libflang_rt.runtime.a) -Wl,--no-whole-archive -lm -o libflang.so")
        .succeeded();
    passes(FortranConformance.class, List.of("env", "LD_PRELOAD=" + folder.resolve("libflang.so")));
  }

  /**
   * MPICH listens on every interface, so it gets a network that has only loopback. Its transport
   * must leave a plain JVM its signals.
   */
  @Test
  void mpiOnMpich() {
    passes(MpiConformance.class, List.of(Outcome.ON_LOOPBACK, "env", "UCX_ERROR_SIGNALS="));
  }

  private void passes(Class<?> tests, List<Object> launcher) {
    String summary =
        Outcome.of(
                folder,
                launcher,
                Path.of(System.getProperty("java.home"), "bin/java"),
                List.of("--enable-native-access=ALL-UNNAMED", "-XX:TieredStopAtLevel=1"),
                List.of("-cp", System.getProperty("java.class.path")),
                List.of(Results.class.getName(), tests.getName()))
            .ended(0, "")
            .out();
    assertTrue(summary.matches("([1-9]\\d*) of \\1 passed\n"), summary);
  }
}
