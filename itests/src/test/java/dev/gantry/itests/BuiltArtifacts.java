package dev.gantry.itests;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A Maven repository in which Gantry's artifacts are those that this build has made, installed or
 * not. Everything else in it is a link to the user's repository.
 */
public final class BuiltArtifacts {
  /** A module's own name is the first that is indented by only two spaces. */
  private static final Pattern NAME = Pattern.compile("(?m)^  <artifactId>(gantry[a-z-]*)<");

  private static Path repository;

  private BuiltArtifacts() {}

  public static synchronized Path repository() {
    if (repository == null) {
      try {
        Path made = Files.createTempDirectory(Checkout.ROOT.resolve("itests/target"), "repository");
        linkOthers(Path.of(System.getProperty("gantry.repository")), made);
        linkModules(Checkout.ROOT, made.resolve("dev/gantry"));
        Runtime.getRuntime()
            .addShutdownHook(new Thread(() -> Outcome.of(made.getParent(), "rm", "-r", made)));
        repository = made;
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }
    return repository;
  }

  private static void linkOthers(Path users, Path made) throws IOException {
    for (Path folder : List.of(users, users.resolve("dev"))) {
      Path own = Files.createDirectories(made.resolve(users.relativize(folder)));
      for (Path entry : entriesOf(folder)) {
        if (!entry.endsWith("dev") && !entry.endsWith("gantry")) {
          Files.createSymbolicLink(own.resolve(entry.getFileName()), entry);
        }
      }
    }
  }

  private static void linkModules(Path folder, Path group) throws IOException {
    Path pom = folder.resolve("pom.xml");
    Matcher name = NAME.matcher(Files.exists(pom) ? Files.readString(pom) : "");
    if (name.find()) {
      String base = name.group(1) + "-" + Checkout.VERSION;
      Path place = Files.createDirectories(group.resolve(name.group(1) + "/" + Checkout.VERSION));
      Files.createSymbolicLink(place.resolve(base + ".pom"), pom);
      for (Path file : entriesOf(folder.resolve("target"))) {
        if (file.getFileName().toString().matches(Pattern.quote(base) + ".*\\.jar")) {
          Files.createSymbolicLink(place.resolve(file.getFileName()), file);
        }
      }
    }
    for (Path entry : entriesOf(folder)) {
      if (!entry.getFileName().toString().matches("target|src|\\..*")) {
        linkModules(entry, group);
      }
    }
  }

  private static List<Path> entriesOf(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.toList();
    }
  }
}
