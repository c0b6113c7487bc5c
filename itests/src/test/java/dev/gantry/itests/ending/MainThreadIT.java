package dev.gantry.itests.ending;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gantry.itests.Checkout;
import dev.gantry.itests.Gpu;
import dev.gantry.itests.Outcome;
import dev.gantry.itests.Sample;
import dev.gantry.itests.TakesTurns;
import dev.gantry.itests.TestProgram;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Programs whose main thread has ended before they first use a device. */
@Execution(ExecutionMode.CONCURRENT)
@TakesTurns
class MainThreadIT {
  private static List<?> withoutMainThread;

  @TempDir Path folder;

  @BeforeAll
  static void prepare(@TempDir Path shared) {
    Path library = shared.resolve("moves_main.so");
    Path source = Builds.SOURCES.resolve("moves_main.c");
    Outcome.of(shared, "clang-22", "-shared", "-fPIC", source, "-o", library).succeeded();
    withoutMainThread = List.of(Checkout.GANTRY, "run", "env", "LD_PRELOAD=" + library);
  }

  /** Each needs something that Linux ties to the main thread. */
  static List<String> programs() {
    return Sample.oneIn(
        2,
        List.of(
            "guest/fork_and_offload.c",
            "mapping/shared_memory_globals.c",
            "tools/checked_accesses.c",
            "tools/checked_pointers.c"));
  }

  static List<Gpu> gpus() {
    return Sample.one(List.of(Gpu.values()));
  }

  @ParameterizedTest
  @MethodSource("programs")
  void aProgramRunsOnTheHostDevice(String name) throws IOException {
    Path executable = folder.resolve("program");
    TestProgram program = TestProgram.named(name);
    program.buildForHost(executable);
    program.runAllOnHost(folder, withoutMainThread, executable);
  }

  @ParameterizedTest
  @MethodSource("gpus")
  void aProgramRunsOnADouble(Gpu gpu) throws IOException {
    Path executable = folder.resolve("program");
    TestProgram program = TestProgram.named("mapping/shared_memory_globals.c");
    program.buildFor(gpu, List.of("-O2"), executable);
    program.runAll(folder, gpu.settings(program.doubleSettings()), withoutMainThread, executable);
  }

  @Test
  void aTimelineNamesTheProgram() {
    TestProgram.named("mapping/shared_memory_globals.c").buildForHost(folder.resolve("solver"));
    Outcome.of(folder, "env", "LIBOMPTARGET_PROFILE=t.json", withoutMainThread, "./solver")
        .passed();
    String name = ".traceEvents[] | select(.name == \"process_name\") | .args.name";
    assertEquals("solver\n", Outcome.of(folder, "jq", "-r", name, "t.json").out());
  }

  @Test
  void aProcessEndsThoughAnotherThreadLoadedTheRuntime() {
    Path library = Checkout.openMpLibrary(folder, Builds.SOURCES.resolve("subject.c"));
    Outcome.of(folder, "clang-22", Builds.SOURCES.resolve("loads_on_thread.c")).succeeded();
    Outcome outcome =
        Outcome.of(
            folder, "timeout", "-s", "KILL", 100, Checkout.GANTRY, "run", "./a.out", library);
    assertEquals(
        "kernel\nstep 1\nsubject's destructor 2\ndevice's destructor\n",
        outcome.ended(0, "").out());
  }
}
