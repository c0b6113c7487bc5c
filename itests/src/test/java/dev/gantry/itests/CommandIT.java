package dev.gantry.itests;

import static dev.gantry.itests.Checkout.GANTRY;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The {@code gantry} command and the installation, as users meet them. */
@Execution(ExecutionMode.CONCURRENT)
@TakesTurns
class CommandIT {
  private static final Path HEAT = Checkout.ROOT.resolve("launcher/examples/heat.c");

  @TempDir static Path shared;
  @TempDir Path folder;
  private static Path heat;

  @BeforeAll
  static void compileTheExampleInTwoSteps() {
    heat = shared.resolve("heat");
    Outcome.of(shared, GANTRY, "cc", "-O2", "-Wall", "-Wextra", "-Werror", "-c", HEAT).ended(0, "");
    Outcome.of(shared, GANTRY, "cc", "heat.o", "-lm", "-o", heat).ended(0, "");
  }

  @Test
  void runsASourceAndLeavesNoFile() {
    Outcome outcome =
        Outcome.of(folder, "env", "TMPDIR=" + folder, GANTRY, "run", HEAT, "40", "30")
            .ended(0, "")
            .passed();
    assertTrue(outcome.out().startsWith("40 x 40 points, 30 steps on a device"), outcome.out());
    assertArrayEquals(new String[0], folder.toFile().list());
  }

  @Test
  void runsAFortranSource() {
    Outcome.of(folder, GANTRY, "run", Checkout.PROGRAMS.resolve("fortran/allocatables.f90"))
        .ended(0, "")
        .passed();
  }

  @Test
  void runPassesArgumentsAndStatusUntouched() {
    Outcome outcome =
        Outcome.of(
            folder,
            GANTRY,
            "run",
            "sh",
            "-c",
            "printf '[%s]' \"$@\"; exit 5",
            "-",
            "a b",
            "",
            "$x*",
            "--help");
    assertEquals(new Outcome(5, "[a b][][$x*][--help]", ""), outcome);
  }

  @Test
  void theProgramGetsTheCallersVariablesWhateverTheyMeanToAShell() throws IOException {
    List<String> settings =
        List.of("POSIXLY_CORRECT=1", "REPLY=a", "name=b", "extra=c", "host_triple=d", "status=");
    Files.writeString(
        folder.resolve("show.c"),
        "#include <stdio.h>\nint main(int n, char **a, char **e) { while (*e) puts(*e++); }\n");
    for (String program : List.of("printenv", "show.c")) {
      String shown = Outcome.of(folder, "env", settings, GANTRY, "run", program).ended(0, "").out();
      assertEquals(settings, settings.stream().filter(shown.lines().toList()::contains).toList());
    }
    assertEquals(
        "braceexpand:errexit:hashall:interactive-comments:noglob:nounset\n",
        Outcome.of(
                folder,
                "env",
                "SHELLOPTS=errexit:noglob:nounset",
                GANTRY,
                "run",
                "printenv",
                "SHELLOPTS")
            .ended(0, "")
            .out());
  }

  /** In a namespace that keeps the outer /proc, the command's id is another process's there. */
  @Test
  void theProgramGetsNoVariableOfAnotherProcess() {
    String inner = "env -u OUTER unshare -pf \"$0\" run printenv OUTER; exit";
    Outcome outcome =
        Outcome.of(
            folder, "unshare", "-rpf", "--mount-proc", "env", "OUTER=1", "sh", "-c", inner, GANTRY);
    assertEquals("", outcome.ended(1, "").out());
  }

  @ParameterizedTest
  @ValueSource(strings = {"caf\\351", "50%%particles"})
  void tracesInAFolderWithAnOddName(String printfFormat) {
    String script =
        """
        odd=$(printf "$2") && mkdir "$odd" && cd "$odd" && trap 'rm -r "$PWD"' EXIT
        "$0" trace -o 'a+b %p.json' "$1" 20 5 && grep -q '"kernel"' 'a+b '[0-9]*.json""";
    Outcome.of(folder, "sh", "-c", script, GANTRY, heat, printfFormat).passed();
  }

  @Test
  void aCopyInAnAwkwardFolderWorksThroughEnv() {
    Path home = copyInstallation("it's a café $x");
    Outcome outcome =
        Outcome.of(
            folder,
            "sh",
            "-c",
            "eval \"$(\"$0\" env)\" && \"$1\" 20 5",
            home.resolve("bin/gantry"),
            heat);
    assertTrue(outcome.ended(0, "").passed().out().contains("on a device"), outcome.out());
  }

  @Test
  void withoutDriverBundlesThereAreNoDevices() throws IOException {
    Path home = copyInstallation("bare");
    Outcome.of(home, "sh", "-c", "rm bundles/gantry-driver-* libexec/training").succeeded();
    Path gantry = home.resolve("bin/gantry");
    assertEquals(
        "No devices.\nNo driver bundle is installed.\n",
        Outcome.of(folder, gantry, "devices").out());
    Outcome outcome =
        Outcome.of(folder, gantry, "run", heat, "20", "5")
            .ended(0, "gantry: warning: .*no driver bundle is installed.*");
    assertTrue(outcome.passed().out().contains("on the host"), outcome.out());
  }

  @Test
  void aDamagedInstallationIsNamed() throws IOException {
    Path home = copyInstallation("damaged");
    Path jar = Checkout.bundle(home, "gantry-driver-host");
    Files.setPosixFilePermissions(jar, PosixFilePermissions.fromString("rw-rw-rw-"));
    Outcome.of(folder, home.resolve("bin/gantry"), "run", heat)
        .ended(1, "gantry: error: refusing .*gantry-driver-host.*any user can write.*");
    Files.setPosixFilePermissions(jar, PosixFilePermissions.fromString("rw-r--r--"));
    Files.writeString(jar, "not a jar");
    Files.delete(home.resolve("libexec/training")); // Or a new cache is made in the background.
    Outcome.of(folder, home.resolve("bin/gantry"), "run", heat)
        .ended(1, "gantry: error: cannot start .*gantry-driver-host.*");
  }

  @Test
  void startUpLeavesNoFolder() {
    String script =
        "\"$0\" run \"$1\" 20 5 & wait $! && ! ls -d /dev/shm/gantry-start-*-$! /tmp/gantry-start-*-$! 2>&- | grep .";
    Outcome.of(folder, "sh", "-c", script, GANTRY, heat).passed();
  }

  @Test
  void devicesListsThemAsJson() {
    String query =
        "\"$0\" devices --json | jq -c '[(.devices | map(.uid)), .drivers - (.drivers | map(select(.reason)))]'";
    assertEquals(
        "[[\"host-0\",\"host-1\"],[{\"name\":\"host\",\"available\":true,\"reason\":null}]]\n",
        Outcome.of(folder, "env", "GANTRY_HOST_DEVICES= 2 ", "sh", "-c", query, GANTRY).out());
    String reason =
        Outcome.of(
                folder,
                "env",
                "GANTRY_HOST_DEVICES=\"é\\",
                "sh",
                "-c",
                "\"$0\" devices --json | jq -r '.drivers[] | select(.name == \"host\").reason'",
                GANTRY)
            .out();
    assertTrue(reason.startsWith("GANTRY_HOST_DEVICES is '\"é\\'"), reason);
  }

  @Test
  void doctorSaysHowToGetWhatIsMissing() {
    assertTrue(Outcome.of(folder, GANTRY, "doctor").succeeded().out().contains("host-3"));
    Outcome broken =
        Outcome.of(folder, "env", "GANTRY_JAVA_HOME=/nowhere", GANTRY, "doctor").ended(1, "");
    assertTrue(broken.out().contains("/nowhere, which is not a JDK 25"), broken.out());
  }

  @Test
  void onlyACheckoutInstallsAMissingCompiler() throws IOException {
    for (String tool : List.of("bash", "readlink", "env", "true")) {
      Files.createSymbolicLink(folder.resolve(tool), Path.of("/usr/bin", tool));
    }
    List<?> bare = List.of("env", "PATH=" + folder);
    String advice =
        "gantry: error: missing clang-22 .*Run: .*apt-get install -y clang-22 clang-tools-22 lld-22 llvm-22 libomp-22-dev";
    Outcome.of(folder, bare, GANTRY, "cc", "--version").ended(1, advice);
    script("apt-get", "echo \"apt-get $*\"; [ $1 = update ]");
    script("sudo", "shift; exec \"$@\"");
    Outcome.of(folder, bare, Checkout.INSTALLATION.resolve("bin/gantry"), "cc", "--version")
        .ended(1, advice);
    Outcome.of(folder, bare, GANTRY, "cc", "--version")
        .ended(
            1, "(?s)gantry: installing from Debian: clang-22 .*apt-get install -y .* clang-22 .*");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "run", "trace", "check", "serve", "env", "cc", "c++", "fc", "devices", "plugin", "doctor"
      })
  void everyCommandHasHelp(String command) {
    assertTrue(
        Outcome.of(folder, GANTRY, command, "--help")
            .ended(0, "")
            .out()
            .contains("gantry " + command));
    assertTrue(Outcome.of(folder, GANTRY, "--help").out().contains(command));
  }

  @Test
  void theVersionIsTheBuildsOwn() throws IOException {
    assertEquals(
        "gantry " + Files.readString(Checkout.INSTALLATION.resolve("etc/version")),
        Outcome.of(folder, GANTRY, "--version").out());
  }

  @ParameterizedTest
  @CsvSource({
    "fly,2,no command 'fly'",
    "run,2,needs a program",
    "run -x y,2,no option -x",
    "run ./none,127,no program ./none",
    "run none.c,1,cannot read none.c",
    "run /etc/passwd,126,neither an executable",
    "devices --xml,2,only --json"
  })
  void misuseGetsOneLine(String arguments, int status, String cause) {
    Outcome.of(folder, GANTRY, List.of(arguments.split(" ")))
        .ended(status, "gantry: error: .*" + Pattern.quote(cause) + ".*");
  }

  private void script(String name, String body) throws IOException {
    assertTrue(
        Files.writeString(folder.resolve(name), "#!/bin/sh\n" + body + "\n")
            .toFile()
            .setExecutable(true));
  }

  private Path copyInstallation(String name) {
    Outcome.of(folder, "cp", "-a", Checkout.INSTALLATION, name).succeeded();
    return folder.resolve(name);
  }
}
