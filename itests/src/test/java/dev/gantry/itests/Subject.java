package dev.gantry.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** itests/src/test/fixtures/plugins/subject.c, running on Gantry. */
public final class Subject implements AutoCloseable {
  private final Path folder;
  private final Process process;
  private final BufferedReader answers;

  public Subject(Path folder, Path program, Object... options) throws IOException {
    this.folder = folder;
    List<String> command = new ArrayList<>(List.of(Checkout.GANTRY.toString(), "run"));
    Stream.concat(Stream.of(options), Stream.of(program))
        .map(Object::toString)
        .forEach(command::add);
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(folder.resolve("stderr").toFile());
    builder.environment().put("XDG_DATA_HOME", folder.resolve("data").toString());
    builder.environment().put("XDG_CONFIG_HOME", folder.resolve("config").toString());
    process = builder.start();
    answers = process.inputReader();
    ask("ready");
  }

  /**
   * Builds it as {@code subject}, or as {@code stateless} without its declare target variable,
   * which keeps a driver from being removed.
   */
  public static Path compile(Path folder, boolean withState) throws IOException {
    String source = Files.readString(Checkout.FIXTURES.resolve("plugins/subject.c"));
    String name = withState ? "subject" : "stateless";
    Files.writeString(
        folder.resolve(name + ".c"),
        withState ? source : source.replaceAll("#pragma omp declare target.*", ""));
    Outcome.of(
            folder,
            Checkout.GANTRY,
            "cc",
            List.of("-O1", "-Wall", "-Wextra", "-Werror", "-fopenmp-version=52"),
            "-I" + Checkout.PROGRAMS,
            "-idirafter" + TestProgram.LLVM_HEADERS,
            name + ".c",
            "-lLLVMOffload",
            "-o",
            name)
        .succeeded();
    return folder.resolve(name);
  }

  public int ask(String word) throws IOException {
    process.outputWriter().append(word).append('\n').flush();
    String answer = answers.readLine();
    assertNotNull(answer, this::errors);
    return Integer.parseInt(answer);
  }

  /** Asks until the answer is as wanted, for what a watcher does in its own time. */
  public void awaitAnswer(String word, int wanted) throws IOException {
    for (int tries = 0; tries < 600 && ask(word) != wanted; tries++) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
    }
    assertEquals(wanted, ask(word), this::errors);
  }

  /** Waits until the program has written a text to stderr. */
  public void awaitError(String text) {
    for (int tries = 0; tries < 600 && !errors().contains(text); tries++) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
    }
    assertTrue(errors().contains(text), this::errors);
  }

  public Outcome plugin(Object... words) {
    return Outcome.of(folder, Checkout.GANTRY, "plugin", List.of(words), "--pid", process.pid());
  }

  public long pid() {
    return process.pid();
  }

  public String errors() {
    return Outcome.of(folder, "cat", "stderr").out();
  }

  @Override
  public void close() throws IOException {
    process.getOutputStream().close();
    process.onExit().completeOnTimeout(process, 30, TimeUnit.SECONDS).join().destroyForcibly();
    assertEquals(0, process.exitValue(), this::errors);
  }
}
