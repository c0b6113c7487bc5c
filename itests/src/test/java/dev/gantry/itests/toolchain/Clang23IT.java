package dev.gantry.itests.toolchain;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gantry.itests.Checkout;
import dev.gantry.itests.Gpu;
import dev.gantry.itests.Outcome;
import dev.gantry.itests.Sample;
import dev.gantry.itests.TestProgram;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The test programs as clang 23 compiles them, linked by clang 22. Only the exhaustive run has
 * them, as it installs that compiler. GPUs are tested on doubles.
 */
@Execution(ExecutionMode.CONCURRENT)
class Clang23IT {
  private static final Path COMPILE =
      Checkout.ROOT.resolve("itests/src/test/fixtures/clang23/compile");
  private static final List<?> GANTRY_RUN = List.of(Checkout.GANTRY, "run");

  @TempDir Path folder;

  static List<TestProgram> forTheHost() throws IOException {
    return programs().filter(TestProgram::runsOnHost).toList();
  }

  static List<Arguments> forGpus() throws IOException {
    return programs()
        .flatMap(
            program ->
                Stream.of(Gpu.values())
                    .filter(program::runsOn)
                    .map(gpu -> Arguments.of(program, gpu)))
        .toList();
  }

  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("forTheHost")
  void runsOnTheHostDevice(TestProgram program) throws IOException {
    Path executable = folder.resolve("program");
    List<?> object = compile(program, "-fopenmp-targets=x86_64-pc-linux-gnu");
    Outcome.of(folder, Checkout.GANTRY, program.command(), object, "-o", executable).succeeded();
    program.runAll(folder, List.of(), GANTRY_RUN, executable);
  }

  @ParameterizedTest(name = "{0} {1}", allowZeroInvocations = true)
  @MethodSource("forGpus")
  void runsOnAGpu(TestProgram program, Gpu gpu) throws IOException {
    List<?> object = compile(program, "--offload-arch=" + gpu.chip);
    Path executable = gpu.compile(program.command(), folder.resolve("program"), object);
    program.runAll(folder, gpu.settings(program.doubleSettings()), GANTRY_RUN, executable);
  }

  private static Stream<TestProgram> programs() throws IOException {
    return Sample.none(TestProgram.allIn(Checkout.PROGRAMS)).stream()
        .filter(TestProgram::suitsClang23);
  }

  /** Returns the linker's arguments. */
  private List<?> compile(TestProgram program, String target) {
    Path object = folder.resolve("program.o");
    Outcome compiled =
        Outcome.of(folder, COMPILE, "-O2", target, program.arguments(), "-w", "-o", object);
    assertEquals(0, compiled.status(), () -> program + ": " + compiled);
    return Stream.concat(Stream.of("-O2", "-Qunused-arguments", object), program.flags().stream())
        .toList();
  }
}
