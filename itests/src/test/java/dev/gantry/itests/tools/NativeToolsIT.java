package dev.gantry.itests.tools;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gantry.itests.Checkout;
import dev.gantry.itests.ExampleBundle;
import dev.gantry.itests.Outcome;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A C tool in a library of its own, on both runtimes. */
@Execution(ExecutionMode.CONCURRENT)
class NativeToolsIT {
  private static final Path SOURCES = Checkout.FIXTURES.resolve("tools");

  @TempDir static Path folder;

  @BeforeAll
  static void compile() {
    List<String> clang = List.of("clang-22", "-g", "-Wall", "-Wextra", "-Werror");
    Outcome.of(folder, clang, "-shared", "-fPIC", SOURCES.resolve("log_tool.c"), "-o", "tool.so")
        .succeeded();
    Outcome.of(
            folder,
            clang,
            "-fopenmp",
            "-fopenmp-targets=x86_64-pc-linux-gnu",
            SOURCES.resolve("ordinary.c"),
            "-o",
            "ordinary")
        .succeeded();
  }

  @ParameterizedTest
  @ValueSource(strings = {"EMI_CALLBACKS=1", "OLD_CALLBACKS=1"})
  void logsWhatItDoesOnLlvm(String form) {
    String onLlvm = log(form).ended(0, "").out();
    assertEquals(
        6,
        onLlvm
            .lines()
            .filter(line -> line.matches("  submit.*(endpoint 1,|of \\d, -?\\d+ teams).*"))
            .count(),
        onLlvm);
    assertEquals(onLlvm, log(form, Checkout.GANTRY, "run").ended(0, "").out());
  }

  @Test
  void runsBesideJavaTools() {
    Outcome together =
        log(
            "LIBOMPTARGET_PROFILE=beside.json",
            Checkout.GANTRY,
            "run",
            "--bundle",
            ExampleBundle.TOOL.jar());
    together.ended(
        0, "(?s)(?=.*census: \\S+ordinary.c:13:1 ran 1 times)(?=.*trace: wrote beside.json).*");
    assertEquals(log(Checkout.GANTRY, "run").out(), together.out());
  }

  private static Outcome log(Object... launcher) {
    return Outcome.of(
        folder, "env", "OMP_TOOL_LIBRARIES=./tool.so", List.of(launcher), "./ordinary");
  }
}
