package dev.gantry.itests.mapping;

import dev.gantry.itests.Checkout;
import dev.gantry.itests.Gpu;
import dev.gantry.itests.Outcome;
import dev.gantry.itests.Target;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A captured pointer to an indirect function stays right while libraries and drivers change. */
@Execution(ExecutionMode.CONCURRENT)
class IndirectFunctionsIT {
  private static final Path SOURCE = Checkout.PROGRAMS.resolve("images/captured_function.c");

  @ParameterizedTest
  @EnumSource
  void throughDlcloseAnUpdateAndAReinstall(Target target, @TempDir Path folder) {
    Path program = compile(target, folder.resolve("program"));
    Path library =
        compile(target, folder.resolve("library.so"), "-DAS_LIBRARY", "-shared", "-fPIC");
    String driver = target.name().toLowerCase(Locale.ROOT);
    String plugin = "\"$COMMAND\" plugin --pid $PPID ";
    Outcome.of(
            folder,
            "env",
            "COMMAND=" + Checkout.GANTRY,
            "JAR=" + Checkout.bundle("gantry-driver-" + driver),
            target.launcher(),
            program,
            library,
            plugin + "update \"$JAR\"",
            library,
            plugin + "remove dev.gantry.driver." + driver + " && " + plugin + "install \"$JAR\"",
            library)
        .ended(0, "")
        .passed();
  }

  private static Path compile(Target target, Path output, String... flags) {
    List<?> arguments = List.of("-Os", "-fopenmp-version=52", "-I" + Checkout.PROGRAMS, SOURCE);
    if (target != Target.HOST) {
      return Gpu.valueOf(target.name()).compile("cc", output, List.of(flags), arguments);
    }
    Outcome.of(output.getParent(), Checkout.GANTRY, "cc", List.of(flags), arguments, "-o", output)
        .succeeded();
    return output;
  }
}
