package dev.gantry.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** How a command ended. A signal shows as 128 plus its number. */
public record Outcome(int status, String out, String err) {
  /** Set to nothing, these hide a machine's real GPUs, which would renumber the devices. */
  public static final List<String> GPU_FILTERS =
      List.of("CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES");

  /** Runs the command that follows in a network of its own, which has only loopback. */
  public static final List<String> ON_LOOPBACK =
      List.of("unshare", "-rn", "sh", "-c", "ip link set lo up && exec \"$@\"", "sh");

  /** Likewise, and lets either MPI start any number of ranks. */
  public static final List<Object> FOR_MPI =
      List.of(
          ON_LOOPBACK,
          "env",
          "OMPI_ALLOW_RUN_AS_ROOT=1",
          "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
          "OMPI_MCA_rmaps_base_oversubscribe=1",
          "OMPI_MCA_hwloc_base_binding_policy=none",
          "OMPI_MCA_btl=self,vader");

  private static final String CUDA_CACHE =
      System.getProperty("java.io.tmpdir") + "/gantry-tests-cuda-cache";

  // The exhaustive run overloads the machine, so its longest programs take several times as long.
  private static final int LIMIT_SECONDS =
      Integer.getInteger("limit.seconds", Sample.EXHAUSTIVE ? 1500 : 400);

  /**
   * Runs a command in a folder, free of the caller's OpenMP and Gantry settings. Lists are spliced
   * in, at any depth.
   */
  public static Outcome of(Path folder, Object... words) {
    List<String> command = spliced(List.of(words)).toList();
    try {
      File out = File.createTempFile("gantry-test", ".out");
      File err = File.createTempFile("gantry-test", ".err");
      try {
        ProcessBuilder builder =
            new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectOutput(out)
                .redirectError(err);
        builder
            .environment()
            .keySet()
            .removeIf(name -> name.matches("(OMP|KMP|LIBOMPTARGET|GANTRY)_.*|LD_LIBRARY_PATH"));
        GPU_FILTERS.forEach(name -> builder.environment().put(name, ""));
        // The C library then overwrites what is freed, so that a later use of it shows.
        builder.environment().put("MALLOC_PERTURB_", "165");
        // NVIDIA's library would leave its cache in the home folder.
        builder.environment().putIfAbsent("CUDA_CACHE_PATH", CUDA_CACHE);
        builder.environment().put("XDG_DATA_HOME", folder.resolve("data").toString());
        builder.environment().put("XDG_CONFIG_HOME", folder.resolve("config").toString());
        Process process = builder.start();
        Instant start = Instant.now();
        if (!endsInTime(process)) {
          long seconds = start.until(Instant.now()).toSeconds();
          String where = Hang.describeAndKill(process.toHandle());
          throw new Hang(
              "%s did not end in %d s\nstdout: %s\nstderr: %s\n%s"
                  .formatted(command, seconds, textOf(out), textOf(err), where));
        }
        return new Outcome(process.exitValue(), textOf(out), textOf(err));
      } finally {
        Files.delete(out.toPath());
        Files.delete(err.toPath());
      }
    } catch (IOException failure) {
      throw new AssertionError(command.toString(), failure);
    }
  }

  private static boolean endsInTime(Process process) {
    try {
      return process.waitFor(LIMIT_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException _) {
      return false; // The test's own time limit has come first.
    }
  }

  private static Stream<String> spliced(Object word) {
    return word instanceof List<?> list
        ? list.stream().flatMap(Outcome::spliced)
        : Stream.of(word.toString());
  }

  private static String textOf(File file) throws IOException {
    return Files.readString(file.toPath());
  }

  public Outcome succeeded() {
    assertEquals(0, status, this::toString);
    return this;
  }

  public Outcome passed() {
    assertTrue(succeeded().out.lines().anyMatch(line -> line.endsWith("PASS")), this::toString);
    return this;
  }

  /** Checks the status, and that all of stderr matches a pattern. */
  public Outcome ended(int wantedStatus, String errPattern) {
    assertEquals(wantedStatus, status, this::toString);
    assertTrue(
        err.stripTrailing().matches(errPattern),
        () -> "stderr does not match " + errPattern + ": " + this);
    return this;
  }
}
