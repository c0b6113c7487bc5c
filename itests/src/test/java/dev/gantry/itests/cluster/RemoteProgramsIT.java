package dev.gantry.itests.cluster;

import dev.gantry.itests.Checkout;
import dev.gantry.itests.Gpu;
import dev.gantry.itests.Sample;
import dev.gantry.itests.TestProgram;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs a {@link Sample} of the test programs and networks with remote devices only. */
@Execution(ExecutionMode.CONCURRENT)
class RemoteProgramsIT {
  @TempDir Path folder;

  static List<Object[]> programs() throws IOException {
    Map<Boolean, List<TestProgram>> isOfGuest =
        TestProgram.allIn(Checkout.PROGRAMS).stream()
            .filter(TestProgram::runsRemotely)
            .collect(Collectors.partitioningBy(program -> program.name().startsWith("guest/")));
    List<TestProgram> programs = new ArrayList<>(Sample.oneIn(7, isOfGuest.get(false)));
    // These concern the program's own process, and their long loops are slow on a network.
    programs.addAll(Sample.one(isOfGuest.get(true)));
    List<Object[]> cases = new ArrayList<>();
    for (int index = 0; index < programs.size(); index++) {
      for (Network network : Sample.of(Network.ALL, index)) {
        cases.add(new Object[] {programs.get(index), network});
      }
    }
    return cases;
  }

  static List<Object[]> onGpus() {
    return Sample.one(
        List.of(
            new Object[] {"device/stdio.c", Gpu.CUDA},
            new Object[] {"device/heap.c", Gpu.AMDGPU},
            new Object[] {"device/reductions.c", Gpu.AMDGPU},
            new Object[] {"routines/memory.c", Gpu.CUDA},
            new Object[] {"mapping/large_shared_by_threads.c", Gpu.AMDGPU}));
  }

  @ParameterizedTest(name = "{0} {1}")
  @MethodSource("onGpus")
  void passesOnAServersDouble(String name, Gpu gpu) throws IOException {
    TestProgram program = TestProgram.named(name);
    Path executable = folder.resolve("program");
    program.buildFor(gpu, List.of("-O2"), executable);
    program.runSome(
        folder, gpu.settings(program.doubleSettings()), Network.OPEN_MPI.serving(), executable);
  }

  @ParameterizedTest(name = "{0} {1}")
  @MethodSource("programs")
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  void passes(TestProgram program, Network network) throws IOException {
    Path executable = folder.resolve("program");
    program.buildForHost(executable);
    program.runSome(folder, List.of(), network.serving(), executable);
  }
}
