package dev.gantry.itests.manual;

import dev.gantry.itests.BuiltArtifacts;
import dev.gantry.itests.Checkout;
import dev.gantry.itests.ExampleBundle;
import dev.gantry.itests.Gpu;
import dev.gantry.itests.Outcome;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A stranger who has unpacked the archive. itests/src/test/fixtures/manual/machine makes the
 * surroundings.
 */
final class Reader {
  static final Path KIT = Checkout.FIXTURES.resolve("manual");

  private static final Map<Gpu, Pattern> CHIPS =
      Map.of(Gpu.CUDA, Pattern.compile("sm_\\d"), Gpu.AMDGPU, Pattern.compile("gfx\\d"));
  private static final Map<String, ExampleBundle> JARS =
      Map.of("driver.jar", ExampleBundle.DRIVER, "census-tool.jar", ExampleBundle.TOOL);

  /** It has links to the checkout, so inside that it would trap tools that follow links. */
  private final Path home = Files.createTempDirectory("gantry-reader");

  Reader() throws IOException {
    Outcome.of(Checkout.ROOT, "env", facts(), KIT.resolve("machine"), "install", home).ended(0, "");
  }

  /** A start-up cache may still be in the making. */
  void leave() {
    String remove =
        "for cache in \"$0\"/.cache/gantry/startup/*/; do flock \"$cache\" true; done; rm -rf \"$0\"";
    Outcome.of(Checkout.ROOT, "sh", "-c", remove, home).succeeded();
  }

  /** Returns the status and, as stdout, all that the commands printed. */
  Outcome follow(Trial trial, String mpi) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory(home, "trial");
    Path work = Files.createDirectory(folder.resolve("work"));
    for (Map.Entry<String, String> file : trial.files().entrySet()) {
      Path saved = work.resolve(file.getKey());
      Files.createDirectories(saved.getParent());
      Files.writeString(saved, file.getValue());
    }
    for (Map.Entry<String, ExampleBundle> jar : JARS.entrySet()) {
      if (trial.script().contains(jar.getKey())) {
        Files.copy(jar.getValue().jar(), work.resolve(jar.getKey()));
      }
    }
    // "set -e" would overlook a failure before "&&".
    Files.write(
        folder.resolve("commands"),
        trial.commands().stream().map(command -> command + "\ncheck_status").toList());
    List<String> command = new ArrayList<>(List.of("env"));
    command.addAll(facts());
    List<Gpu> gpus =
        Stream.of(Gpu.values())
            .filter(gpu -> CHIPS.get(gpu).matcher(trial.script()).find())
            .toList();
    command.add("DOUBLES=" + (gpus.isEmpty() ? "" : Gpu.doubles()));
    command.add("GPUS=" + gpus.stream().map(gpu -> gpu.driver).collect(Collectors.joining(" ")));
    command.add("MPI=" + mpi);
    command.addAll(List.of("timeout", "-k", "5", trial.slow() ? "1h" : "6m"));
    command.addAll(List.of(KIT.resolve("machine").toString(), "follow", folder.toString()));
    Path output = folder.resolve("output");
    int status =
        new ProcessBuilder(command)
            .redirectInput(new File("/dev/null"))
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start()
            .waitFor();
    return new Outcome(status, Files.readString(output), "");
  }

  private static List<String> facts() {
    return List.of(
        "JAVA_HOME=" + System.getProperty("java.home"),
        "VERSION=" + Checkout.VERSION,
        "REPOSITORY=" + BuiltArtifacts.repository());
  }
}
