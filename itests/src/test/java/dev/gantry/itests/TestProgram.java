package dev.gantry.itests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A self-checking program under itests/programs. Its comments may direct how it is built and run:
 *
 * <ul>
 *   <li>{@code RUN: [NAME=VALUE]... [ARG]... [=> STATUS [PATTERN]]} is one run. All of stderr has
 *       to match the pattern, and status 0 needs PASS on stdout. The default is one silent run.
 *   <li>{@code HOST-RUN: ...} is likewise a run that only the host device makes.
 *   <li>{@code FOUR-RUN: ...} is one that needs four devices, as the host and the doubles have.
 *   <li>{@code OUTPUT: PATTERN} has to match all of stdout.
 *   <li>{@code FLAGS: ...} adds to the compiler's flags.
 *   <li>{@code LIB: ...} also builds the source, with these flags, as PROGRAM.so.
 *   <li>{@code PLAIN} builds the program without OpenMP, and {@code HOST-ONLY} without device code.
 *   <li>{@code DEVICE-RUNTIME} builds it with {@code gantry cc}; otherwise plain clang does.
 *   <li>{@code HOST-DEVICE: REASON} keeps it off GPUs, as the folder guest/ does, and {@code
 *       GPU-ONLY[: CHIP]} off the host device.
 *   <li>{@code NOT-CLANG-23: REASON} keeps it from that compiler.
 *   <li>{@code LOCAL: REASON} keeps it off remote devices.
 *   <li>{@code DOUBLE: NAME=VALUE...} has a double pose as the GPU that it wants.
 * </ul>
 */
public record TestProgram(String name, Path source) {
  public static final String LLVM_HEADERS = "/usr/lib/llvm-22/include";

  private static final List<String> OPENMP = List.of("-fopenmp", "-fopenmp-version=52");
  private static final String OFFLOAD = "-fopenmp-targets=x86_64-pc-linux-gnu";

  /** Lists those in a folder that the system property {@code programs} selects. */
  public static List<TestProgram> allIn(Path folder) throws IOException {
    String only = System.getProperty("programs", "");
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .sorted()
          .map(file -> new TestProgram(folder.relativize(file).toString(), file))
          .filter(
              each ->
                  each.name.matches(".*\\.(c|cpp|f90)") && each.name.matches(".*(" + only + ").*"))
          .toList();
    }
  }

  public static TestProgram named(String name) {
    return new TestProgram(name, Checkout.PROGRAMS.resolve(name));
  }

  public boolean runsOnHost() {
    return !has("GPU-ONLY");
  }

  public boolean runsRemotely() {
    return runsOnHost() && !has("LOCAL");
  }

  public boolean runsOn(Gpu gpu) {
    return !name.startsWith("guest/")
        && Stream.of("HOST-DEVICE", "HOST-ONLY", "PLAIN").noneMatch(this::has)
        && directives("GPU-ONLY").stream().allMatch(gpu.chip::startsWith);
  }

  /** It has to be C or C++ that offloads, and to need no library of its own. */
  public boolean suitsClang23() {
    return !isFortran()
        && Stream.of("LIB", "PLAIN", "HOST-ONLY", "NOT-CLANG-23").noneMatch(this::has);
  }

  public List<String> doubleSettings() {
    return words(String.join(" ", directives("DOUBLE")));
  }

  public void buildForHost(Path program) {
    buildForHost(program, isFortran() ? "-O2" : "-O1");
  }

  public void buildForHost(Path program, String level) {
    List<?> compiler =
        isFortran() || has("DEVICE-RUNTIME")
            ? List.of(Checkout.GANTRY, command())
            : List.of(clang());
    Object target =
        has("PLAIN") || isFortran() ? List.of() : has("HOST-ONLY") ? "-lomptarget" : OFFLOAD;
    Outcome.of(program.getParent(), compiler, level, arguments(), target, "-o", program)
        .succeeded();
    for (String library : directives("LIB")) {
      boolean plain = library.contains("-fno-openmp");
      Outcome.of(
              program.getParent(),
              clang(),
              "-O1",
              commonFlags(),
              plain ? List.of() : OPENMP,
              plain ? List.of() : OFFLOAD,
              words(library),
              "-shared",
              "-fPIC",
              source,
              "-o",
              program + ".so")
          .succeeded();
    }
  }

  public void buildFor(Gpu gpu, List<String> flags, Path program) {
    gpu.compile(command(), program, flags, arguments());
    for (String library : directives("LIB")) {
      if (library.contains("-fno-openmp")) {
        continue; // It stands for an image of the host device's.
      }
      gpu.compile(
          command(),
          Path.of(program + ".so"),
          flags,
          arguments(),
          words(library),
          "-shared",
          "-fPIC");
    }
  }

  /** Makes each run through a launcher, which is a command that takes the program next. */
  public void runAll(Path folder, List<String> settings, List<?> launcher, Path program)
      throws IOException {
    runEach(runs(), folder, settings, launcher, program);
  }

  /** Likewise for a {@link Sample} of the runs. */
  public void runSome(Path folder, List<String> settings, List<?> launcher, Path program)
      throws IOException {
    runEach(Sample.oneIn(3, runs()), folder, settings, launcher, program);
  }

  public void runAllOnHost(Path folder, List<?> launcher, Path program) throws IOException {
    runAll(folder, List.of(), launcher, program);
    runEach(directives("HOST-RUN"), folder, List.of(), launcher, program);
  }

  /** Returns the runs that any number of devices can make. */
  public List<String> runsForOneDevice() {
    List<String> runs = directives("RUN");
    return runs.isEmpty() ? List.of("") : runs;
  }

  public List<String> runs() {
    return Stream.concat(runsForOneDevice().stream(), directives("FOUR-RUN").stream()).toList();
  }

  private void runEach(
      List<String> runs, Path folder, List<String> settings, List<?> launcher, Path program)
      throws IOException {
    for (String run : runs) {
      try {
        check(folder, settings, launcher, program, run, UnaryOperator.identity());
      } catch (AssertionError failure) {
        throw new AssertionError(name + ", RUN: " + run + ": " + failure.getMessage(), failure);
      }
    }
  }

  @Override
  public String toString() {
    return name;
  }

  /** Makes one run. Its outcome passes through a filter before it is checked. */
  public void check(
      Path folder,
      List<String> settings,
      List<?> launcher,
      Path program,
      String run,
      UnaryOperator<Outcome> filter)
      throws IOException {
    String[] sides = run.split("=>", 2);
    String[] wanted = (sides.length > 1 ? sides[1].strip() : "0").split(" ", 2);
    Map<Boolean, List<String>> isSetting =
        words(sides[0]).stream().collect(Collectors.partitioningBy(word -> word.contains("=")));
    Path work = Files.createTempDirectory(folder, "work");
    Outcome outcome =
        Outcome.of(
            work,
            "bash",
            "-c",
            "ulimit -c 0 && exec env \"$@\"",
            "bash",
            "TMPDIR=" + work,
            "HOME=" + work,
            settings,
            isSetting.get(true),
            launcher,
            program,
            isSetting.get(false));
    if (filter
            .apply(outcome)
            .ended(Integer.parseInt(wanted[0]), wanted.length > 1 ? wanted[1] : "")
            .status()
        == 0) {
      outcome.passed();
      directives("OUTPUT")
          .forEach(pattern -> assertTrue(outcome.out().matches(pattern), outcome::toString));
    }
    assertArrayEquals(new String[0], work.toFile().list(), "files were left behind");
  }

  /** Returns the source and its flags, but for a target and a level. */
  public List<Object> arguments() {
    if (isFortran()) {
      return List.of("-g", "-fopenmp-version=52", source, flags());
    }
    List<Object> arguments = new ArrayList<>(commonFlags());
    arguments.addAll(has("PLAIN") ? List.of() : OPENMP);
    arguments.add(source);
    arguments.addAll(flags());
    return arguments;
  }

  public List<String> flags() {
    return words(String.join(" ", directives("FLAGS")));
  }

  /** The library folder is only for the linker: LLVM's own libomptarget need not be installed. */
  private static List<String> commonFlags() {
    Path jni = Path.of(System.getProperty("java.home"), "include");
    return List.of(
        "-g",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-D_GNU_SOURCE",
        "-I" + Checkout.PROGRAMS,
        "-I" + Checkout.INSTALLATION.resolve("include"),
        "-idirafter" + LLVM_HEADERS,
        "-isystem" + jni,
        "-isystem" + jni.resolve("linux"),
        "-L" + Checkout.INSTALLATION.resolve("lib"));
  }

  private boolean isFortran() {
    return name.endsWith(".f90");
  }

  public String command() {
    return isFortran() ? "fc" : name.endsWith(".cpp") ? "c++" : "cc";
  }

  private String clang() {
    return name.endsWith(".cpp") ? "clang++-22" : "clang-22";
  }

  private boolean has(String key) {
    return !directives(key).isEmpty();
  }

  private List<String> directives(String key) {
    try {
      return Pattern.compile("^(?://|!) " + key + "(?::(.*))?$", Pattern.MULTILINE)
          .matcher(Files.readString(source))
          .results()
          .map(match -> Objects.requireNonNullElse(match.group(1), "").strip())
          .toList();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static List<String> words(String text) {
    return text.isBlank() ? List.of() : List.of(text.strip().split(" +"));
  }
}
