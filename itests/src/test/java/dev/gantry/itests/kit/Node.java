package dev.gantry.itests.kit;

import dev.gantry.itests.Outcome;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The unpacked kit, and how commands are run on the machine that it tests. */
final class Node {
  static final Path KIT = Path.of(System.getProperty("kit", "."));
  static final Path GANTRY = KIT.resolve("gantry/bin/gantry");
  static final Path JAVA = KIT.resolve("gantry/jdk/bin/java");
  static final List<Object> GANTRY_RUN = List.of(GANTRY, "run");

  /** What one run of a program may take. */
  static final int LIMIT_SECONDS = Integer.getInteger("limit.seconds", 25);

  private Node() {}

  /** Returns a command that puts back what {@link Outcome} takes away, and takes more settings. */
  static List<String> settings(String... more) {
    List<String> settings = new ArrayList<>(List.of("env"));
    Outcome.GPU_FILTERS.forEach(name -> settings.addAll(List.of("-u", name)));
    System.getenv()
        .forEach(
            (name, value) -> {
              if (Outcome.GPU_FILTERS.contains(name)
                  || name.matches("LD_LIBRARY_PATH|(GANTRY|LIBOMPTARGET)_AMDGPU_.*")) {
                settings.add(name + "=" + value);
              }
            });
    Stream.of(more).forEach(settings::add);
    return settings;
  }

  /** Runs a program of the kit's on a GPU, or not at all. */
  static Outcome run(Object... programAndArguments) {
    return Outcome.of(
        KIT, settings("OMP_TARGET_OFFLOAD=mandatory"), GANTRY_RUN, List.of(programAndArguments));
  }
}
