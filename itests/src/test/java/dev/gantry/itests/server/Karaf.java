package dev.gantry.itests.server;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.itests.Checkout;
import dev.gantry.itests.Outcome;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/** A Karaf in a network of its own, which has only loopback, driven through its console. */
final class Karaf implements AutoCloseable {
  private static final int LIMIT_SECONDS = Integer.getInteger("limit.seconds", 180);

  final Path home;
  private final Path console;
  private final Process process;
  private int typed;
  private int wantedStatus;

  /**
   * Runs commands in a folder, of which the last is Karaf.
   *
   * @param answers what is typed to those before it
   */
  Karaf(Path folder, Path home, String commands, String answers) throws IOException {
    this.home = home;
    console = folder.resolve("console.txt");
    // The user's home is the folder, so it has no Maven repository and no known hosts.
    Path users =
        Files.writeString(folder.resolve("passwd"), "root:x:0:0::" + folder + ":/bin/sh\n");
    String setUp = "ip link set lo up && mount --bind \"$0\" /etc/passwd || exit\n";
    ProcessBuilder builder =
        new ProcessBuilder("unshare", "-rnm", "bash", "-ec", setUp + commands, users.toString())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(console.toFile());
    builder
        .environment()
        .putAll(Map.of("JAVA_HOME", System.getProperty("java.home"), "TERM", "dumb"));
    Outcome.GPU_FILTERS.forEach(name -> builder.environment().put(name, ""));
    process = builder.start();
    process.outputWriter().append(answers).flush();
  }

  /** Unpacks an archive that has one folder, and returns that. */
  static Path unpack(Path folder, String archive) throws IOException {
    Path home = Files.createDirectory(folder.resolve(archive));
    Outcome.of(
            home,
            "tar",
            "--strip-components=1",
            "-xf",
            Checkout.PACKAGES.resolve(archive + ".tar.gz"))
        .ended(0, "");
    return home;
  }

  /** Types a line, and returns what it printed. */
  String type(String line) throws IOException, InterruptedException {
    int from = screen().length();
    String end = "end" + ++typed + "of";
    process.outputWriter().append(line + "\necho " + end + "\"\"command\n").flush();
    waitUntil(() -> screen().indexOf(end + "command", from) >= 0, line);
    // Now and then Karaf draws its prompt in front of what a command prints.
    return screen()
        .substring(from)
        .replaceAll("\u001b\\[[0-9;?]*[A-Za-z]|\r", "")
        .replaceAll("karaf@root\\(\\)> *", "");
  }

  /** Types a line until what it prints has a pattern, for what comes about in its own time. */
  void await(String line, String pattern) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(LIMIT_SECONDS);
    while (!has(pattern, type(line))) {
      assertTrue(
          System.nanoTime() - deadline < 0,
          () -> line + " never gave " + pattern + ":\n" + story());
      Thread.sleep(500);
    }
  }

  /** Reads the file: each log:display configures the log anew, which can lose a line. */
  void awaitInLog(String pattern) throws InterruptedException {
    waitUntil(() -> has(pattern, log()), "the wait for " + pattern + " in the log");
  }

  void expect(String line, String pattern) throws IOException, InterruptedException {
    assertTrue(has(pattern, type(line)), () -> line + " did not give " + pattern + ":\n" + story());
  }

  /** Returns the command that takes another next, and runs it in this Karaf's network. */
  List<String> inItsNetwork() {
    return List.of(
        "nsenter", "--preserve-credentials", "-U", "-n", "-m", "-t", Long.toString(process.pid()));
  }

  List<ProcessHandle> workers() {
    return process
        .descendants()
        .filter(each -> each.info().commandLine().orElse("").contains("-Dgantry.tenant="))
        .toList();
  }

  /** Says how the shutdown is to end. */
  void expectStatus(int status) {
    wantedStatus = status;
  }

  String log() {
    return Outcome.of(home, "cat", "data/log/karaf.log").out();
  }

  @Override
  public void close() throws IOException {
    try {
      process.outputWriter().append("system:shutdown -f\n").flush();
      process.onExit().completeOnTimeout(process, 90, TimeUnit.SECONDS).join();
      assertFalse(process.isAlive(), this::story);
      assertEquals(wantedStatus, process.exitValue(), this::story);
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }

  private static boolean has(String pattern, String text) {
    return Pattern.compile(pattern, Pattern.MULTILINE).matcher(text).find();
  }

  private void waitUntil(BooleanSupplier done, String line) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(LIMIT_SECONDS);
    while (!done.getAsBoolean()) {
      assertTrue(
          process.isAlive() && System.nanoTime() - deadline < 0,
          () -> line + " did not end:\n" + story());
      Thread.sleep(50);
    }
  }

  private String screen() {
    try {
      return Files.readString(console, StandardCharsets.ISO_8859_1);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private String story() {
    return Outcome.of(
            console.getParent(),
            "sh",
            "-c",
            "sed 's/.*@root()> *//' console.txt | tail -n 40; tail -n 30 \"$0\"/data/log/karaf.log",
            home)
        .out();
  }
}
