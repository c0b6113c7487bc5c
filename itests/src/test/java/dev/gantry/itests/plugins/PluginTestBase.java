package dev.gantry.itests.plugins;

import static dev.gantry.itests.Checkout.GANTRY;

import dev.gantry.itests.Checkout;
import dev.gantry.itests.Outcome;
import dev.gantry.itests.Subject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A user with a folder of their own, who has a program to run. */
@Execution(ExecutionMode.CONCURRENT)
abstract class PluginTestBase {
  @TempDir Path folder;

  /** Returns {@link Subject}'s program, which with no input only starts the runtime. */
  static Path program() {
    Path home =
        Checkout.ROOT.resolve("itests/target/" + ProcessHandle.current().pid() + "-subject");
    return Checkout.madeOnce(
        home.resolve("subject"),
        () -> {
          try {
            Subject.compile(Files.createDirectories(home), true);
          } catch (IOException failure) {
            throw new UncheckedIOException(failure);
          }
        });
  }

  Outcome plugin(Object... words) {
    return Outcome.of(folder, GANTRY, "plugin", List.of(words));
  }

  /** Returns what a run writes to stderr, without the word "gantry" before each line. */
  String run(Object... options) {
    return withoutPrefix(
        Outcome.of(folder, GANTRY, "run", List.of(options), program()).succeeded().err());
  }

  Subject start(Object... options) throws IOException {
    return new Subject(folder, program(), options);
  }

  /** A tool that logs {@code ["acme"]} by way of Gson. */
  PluginJar acme() {
    return PluginJar.tool(
            "acme", "1.0.0", "new com.google.gson.Gson().toJson(new String[] {\"acme\"})")
        .against(PluginJar.GSON);
  }

  /** A tool that logs the name and version of the library "lib", as built against this jar. */
  PluginJar userOf(Path library, String name, String version) {
    return PluginJar.tool(name, version, "lib.Info.text()").against(library);
  }

  Path stored() {
    return folder.resolve("data/gantry/plugins");
  }

  static String withoutPrefix(String errors) {
    return errors.replaceAll("(?m)^gantry: ", "");
  }

  /** Returns the lines of a list for plugins that are not Gantry's own. */
  static String vendorsIn(Outcome list) {
    return list.ended(0, "(?s).*")
        .out()
        .lines()
        .filter(line -> !line.startsWith("dev.gantry."))
        .collect(Collectors.joining("\n"));
  }
}
