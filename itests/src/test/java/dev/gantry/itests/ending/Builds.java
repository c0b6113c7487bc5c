package dev.gantry.itests.ending;

import dev.gantry.itests.Checkout;
import dev.gantry.itests.Gpu;
import dev.gantry.itests.Outcome;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Builds each program and library of the matrix once, when it is first needed. */
final class Builds {
  static final Path SOURCES = Checkout.FIXTURES.resolve("ending");
  static final Path MAIN = SOURCES.resolve("main.c");

  private static final List<String> CLANG = List.of("clang-22", "-Wall", "-Wextra", "-Werror");
  private static final List<String> SHARED = List.of("-shared", "-fPIC");

  private final Path folder;
  private final Map<String, Once> built = new ConcurrentHashMap<>();

  private static final class Once {
    boolean done;
  }

  Builds(Path folder) {
    this.folder = folder;
  }

  /** Returns the program and its arguments. */
  List<Object> command(Way way) {
    if (way.loading() == Way.Loading.LINKED) {
      return List.of(subject(way, "", List.of(withClang("main.o", "-c", MAIN))), way.end());
    }
    Path library = subject(way, ".so", SHARED);
    return way.opensLibrary()
        ? List.of(withClang("opener", MAIN), way.end(), library)
        : List.of(
            withClang(library.getFileName() + ".user", MAIN, "-Wl,--no-as-needed", library),
            way.end());
  }

  Path nativeTool() {
    return withClang("tool.so", "-shared", "-fPIC", Checkout.FIXTURES.resolve("tools/log_tool.c"));
  }

  private Path subject(Way way, String extension, List<?> arguments) {
    Gpu gpu = way.device().gpu;
    String name = way.language() + "-" + (gpu == null ? "host" : gpu.chip) + extension;
    return once(
        name,
        output ->
            Outcome.of(
                    folder,
                    gpu == null ? List.of() : Gpu.twinMaker(),
                    List.of(Checkout.GANTRY, way.language().command, "-O1"),
                    gpu == null ? List.of() : "--offload-arch=" + gpu.chip,
                    SOURCES.resolve(way.language().source),
                    arguments,
                    "-o",
                    output)
                .succeeded());
  }

  private Path withClang(String name, Object... arguments) {
    return once(
        name, output -> Outcome.of(folder, CLANG, List.of(arguments), "-o", output).succeeded());
  }

  private Path once(String name, Consumer<Path> build) {
    Once once = built.computeIfAbsent(name, _ -> new Once());
    synchronized (once) {
      if (!once.done) {
        build.accept(folder.resolve(name));
        once.done = true;
      }
    }
    return folder.resolve(name);
  }
}
