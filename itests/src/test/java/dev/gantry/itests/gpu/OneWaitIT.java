package dev.gantry.itests.gpu;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.itests.Gpu;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A warm region waits for its GPU once, and asks no more of it than under LLVM. Tested on doubles.
 */
@Execution(ExecutionMode.CONCURRENT)
class OneWaitIT {
  private static final int WARM = 10;
  private static final int COUNTED = 60;
  private static final String WAIT =
      "cu\\w+Synchronize|the host waits|copy \\d+ pageable bytes to the host";
  private static final String CALL =
      "cu(?!\\w+Current)\\w+|hsa_(?!system_get_info)\\w+|doorbell .*";
  private static final String COPY = "copy .*|launch gantry_copy.*";

  private static final Map<Gpu, Path> PROGRAMS = new EnumMap<>(Gpu.class);

  @TempDir Path folder;

  @BeforeAll
  static void build(@TempDir Path built) throws IOException {
    for (Gpu gpu : Gpu.values()) {
      PROGRAMS.put(gpu, gpu.scenarios(Files.createDirectory(built.resolve(gpu.driver)), "-O2"));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "CUDA, present, 0", "CUDA, fresh, 2", "CUDA, sum, 2", "CUDA, always, 2",
    "AMDGPU, present, 0", "AMDGPU, fresh, 2", "AMDGPU, sum, 2", "AMDGPU, always, 2"
  })
  void aRegionWaitsOnce(Gpu gpu, String shape, int copies) throws IOException {
    List<List<String>> ours = traces(gpu, shape, false);
    assertEquals(
        List.of(1.0, (double) copies), List.of(perRegion(ours, WAIT), perRegion(ours, COPY)));
    // Two starts of LLVM's runtime differ by a few calls.
    long ourCalls = Math.round(perRegion(ours, CALL));
    long theirCalls = Math.round(perRegion(traces(gpu, shape, true), CALL));
    assertTrue(ourCalls <= theirCalls, ourCalls + " calls, and LLVM makes " + theirCalls);
  }

  private List<List<String>> traces(Gpu gpu, String shape, boolean onLlvm) throws IOException {
    return List.of(trace(gpu, shape, WARM, onLlvm), trace(gpu, shape, WARM + COUNTED, onLlvm));
  }

  private List<String> trace(Gpu gpu, String shape, int regions, boolean onLlvm)
      throws IOException {
    Path file = Files.createTempFile(folder, "trace", "");
    String[] words = {"GPU_DOUBLE_TRACE=" + file, "regions", shape, "" + regions};
    Path program = PROGRAMS.get(gpu);
    (onLlvm ? gpu.runOnLlvm(folder, program, words) : gpu.run(folder, program, words))
        .ended(0, "")
        .passed();
    return Files.readAllLines(file);
  }

  private static double perRegion(List<List<String>> traces, String pattern) {
    List<Long> counts =
        traces.stream()
            .map(
                lines -> lines.stream().filter(Pattern.compile(pattern).asMatchPredicate()).count())
            .toList();
    return (counts.getLast() - counts.getFirst()) / (double) COUNTED;
  }
}
