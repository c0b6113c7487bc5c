package dev.gantry.itests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Builds each program under itests/programs and runs it on Gantry. Its comments may direct that:
 *
 * <ul>
 *   <li>{@code RUN: [NAME=VALUE]... [ARG]... [=> STATUS [PATTERN]]} is one run. All of stderr has
 *       to match the pattern, and status 0 needs PASS on stdout. The default is one silent run.
 *   <li>{@code FLAGS: ...} adds to the compiler's flags.
 *   <li>{@code LIB: ...} also builds the source, with these flags, as PROGRAM.so.
 *   <li>{@code PLAIN} builds the program without OpenMP, and {@code HOST-ONLY} without device code.
 *   <li>{@code DEVICE-RUNTIME} builds it with {@code gantry cc}; otherwise plain clang does.
 * </ul>
 */
@Execution(ExecutionMode.CONCURRENT)
class ProgramsIT {
  static final String LLVM_HEADERS = "/usr/lib/llvm-22/include";

  private static final List<String> OPENMP = List.of("-fopenmp", "-fopenmp-version=52");
  private static final String OFFLOAD = "-fopenmp-targets=x86_64-pc-linux-gnu";
  private static final Path JNI = Path.of(System.getProperty("java.home"), "include");

  /** The library folder is only for the linker: LLVM's own libomptarget need not be installed. */
  private static final List<String> COMMON =
      List.of(
          "-O1",
          "-g",
          "-Wall",
          "-Wextra",
          "-Werror",
          "-D_GNU_SOURCE",
          "-I" + Checkout.PROGRAMS,
          "-I" + Checkout.INSTALLATION.resolve("include"),
          "-idirafter" + LLVM_HEADERS,
          "-isystem" + JNI,
          "-isystem" + JNI.resolve("linux"),
          "-L" + Checkout.INSTALLATION.resolve("lib"));

  @TempDir Path folder;

  static List<String> programs() throws IOException {
    String only = System.getProperty("programs", "");
    try (Stream<Path> files = Files.walk(Checkout.PROGRAMS)) {
      return files
          .map(file -> Checkout.PROGRAMS.relativize(file).toString())
          .filter(name -> name.matches(".*\\.(c|cpp|f90)") && name.matches(".*(" + only + ").*"))
          .sorted()
          .toList();
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("programs")
  void runsAsItsDirectivesSay(String name) throws IOException {
    Path source = Checkout.PROGRAMS.resolve(name);
    Path program = folder.resolve("program");
    build(source, program);
    List<String> runs = directives(source, "RUN");
    for (String run : runs.isEmpty() ? List.of("") : runs) {
      try {
        check(program, run);
      } catch (AssertionError failure) {
        throw new AssertionError(name + ", RUN: " + run + ": " + failure.getMessage(), failure);
      }
    }
  }

  private void build(Path source, Path program) throws IOException {
    if (source.toString().endsWith(".f90")) {
      Outcome.of(
              folder,
              Checkout.GANTRY,
              "fc",
              "-O2",
              "-g",
              "-fopenmp-version=52",
              source,
              "-o",
              program)
          .succeeded();
      return;
    }
    boolean cpp = source.toString().endsWith(".cpp");
    List<?> clang = List.of(cpp ? "clang++-22" : "clang-22");
    List<String> flags = words(String.join(" ", directives(source, "FLAGS")));
    List<?> compiler =
        has(source, "DEVICE-RUNTIME") ? List.of(Checkout.GANTRY, cpp ? "c++" : "cc") : clang;
    Outcome.of(
            folder,
            compiler,
            COMMON,
            has(source, "PLAIN") ? List.of() : OPENMP,
            has(source, "PLAIN") ? List.of() : has(source, "HOST-ONLY") ? "-lomptarget" : OFFLOAD,
            source,
            flags,
            "-o",
            program)
        .succeeded();
    for (String library : directives(source, "LIB")) {
      boolean plain = library.contains("-fno-openmp");
      Outcome.of(
              folder,
              clang,
              COMMON,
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

  private void check(Path program, String run) throws IOException {
    String[] sides = run.split("=>", 2);
    String[] wanted = (sides.length > 1 ? sides[1].strip() : "0").split(" ", 2);
    Map<Boolean, List<String>> isSetting =
        words(sides[0]).stream().collect(Collectors.partitioningBy(word -> word.contains("=")));
    Path work = Files.createTempDirectory(folder, "work");
    Outcome outcome =
        Outcome.of(
            work,
            "env",
            "TMPDIR=" + work,
            "HOME=" + work,
            isSetting.get(true),
            "prlimit",
            "--core=0",
            Checkout.GANTRY,
            "run",
            program,
            isSetting.get(false));
    if (outcome.ended(Integer.parseInt(wanted[0]), wanted.length > 1 ? wanted[1] : "").status()
        == 0) {
      outcome.passed();
    }
    assertArrayEquals(new String[0], work.toFile().list(), "files were left behind");
  }

  private static boolean has(Path source, String key) throws IOException {
    return !directives(source, key).isEmpty();
  }

  private static List<String> directives(Path source, String key) throws IOException {
    return Pattern.compile("^(?://|!) " + key + "(?::(.*))?$", Pattern.MULTILINE)
        .matcher(Files.readString(source))
        .results()
        .map(match -> Objects.requireNonNullElse(match.group(1), "").strip())
        .toList();
  }

  private static List<String> words(String text) {
    return text.isBlank() ? List.of() : List.of(text.strip().split(" +"));
  }
}
