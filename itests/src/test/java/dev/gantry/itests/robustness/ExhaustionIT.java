package dev.gantry.itests.robustness;

import dev.gantry.itests.Checkout;
import dev.gantry.itests.Outcome;
import dev.gantry.itests.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Programs that come up against a limit of their process. */
@Execution(ExecutionMode.CONCURRENT)
class ExhaustionIT {
  private static final Path SOURCES = Checkout.FIXTURES.resolve("robustness");
  private static final int MAPPINGS = 1_000_000;
  private static final int LIBRARIES = 300;

  @TempDir Path folder;

  /** The C library reports the error if Java has no room left to. Their words differ. */
  @Test
  void aFullJavaHeapNamesTheSettingThatHelps() {
    Path program = Target.HOST.compile(folder, SOURCES.resolve("many_mappings.c"));
    List<Object> run = List.of(Target.HOST.launcher(), program, MAPPINGS);
    Outcome.of(folder, "env", "GANTRY_JVM_OPTIONS=-Xmx48m", run)
        .ended(1, "gantry: error: (?=.*Java heap)(?=.*-Xmx).*GANTRY_JVM_OPTIONS.*");
    Outcome.of(folder, "env", "GANTRY_JVM_OPTIONS=-Xmx1g", run).ended(0, "").passed();
  }

  /** Each device loads its own copy of each library, so there are more copies than descriptors. */
  @Test
  void librariesWithDebugInformationDoNotUseUpTheDescriptors() throws IOException {
    Path source = SOURCES.resolve("many_libraries.c");
    Path program = Target.HOST.compile(folder, source);
    Path library = folder.resolve("library.so");
    Outcome.of(
            folder,
            List.of(Checkout.GANTRY, "cc", "-g", "-shared", "-fPIC", "-Wl,-Bsymbolic"),
            List.of("-I" + Checkout.PROGRAMS, source, "-o", library))
        .succeeded();
    List<Path> copies = new ArrayList<>();
    for (int number = 0; number < LIBRARIES; number++) {
      copies.add(Files.copy(library, folder.resolve(number + ".so")));
    }
    Outcome.of(folder, "prlimit", "--nofile=1024", Target.HOST.launcher(), program, copies)
        .ended(0, "")
        .passed();
  }
}
