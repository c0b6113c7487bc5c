package dev.gantry.isolation;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Dictionary;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.osgi.framework.Bundle;
import org.osgi.framework.Constants;
import org.osgi.framework.wiring.BundleRevision;
import org.osgi.framework.wiring.BundleWiring;

/**
 * The private folder from which one worker starts. No framework gives out its bundles' files, so
 * each jar is written anew from its entries.
 */
final class WorkerFolder {
  private static final String PREFIX = "gantry-worker-";
  private static final String FRAMEWORK = "org.apache.felix.framework.jar";
  private static final int MAX_FAILURE_BYTES = 4096;

  private final Path path;
  private final List<String> arguments = new ArrayList<>();
  private Path ownJar = Path.of("");
  private boolean neededLater;

  WorkerFolder(WorkerBundles bundles, Briefing briefing) {
    try {
      path =
          Files.createTempDirectory(PREFIX + ProcessHandle.current().pid() + "-").toAbsolutePath();
    } catch (IOException failure) {
      throw cannotWrite(failure);
    }
    try (InputStream framework =
        Objects.requireNonNull(WorkerFolder.class.getResourceAsStream(FRAMEWORK))) {
      removeAbandoned();
      Files.copy(framework, path.resolve(FRAMEWORK));
      briefing.write(path);
      Map<Bundle, String> jars = new HashMap<>();
      for (BundleRevision revision : bundles.installed()) {
        String jar = write(revision.getWiring());
        jars.put(revision.getBundle(), jar);
        arguments.add(jar);
      }
      ownJar = path.resolve(Objects.requireNonNull(jars.get(bundles.own())));
      arguments.add(WorkerMain.THEN_START);
      bundles.started().stream().map(jars::get).filter(Objects::nonNull).forEach(arguments::add);
    } catch (IOException | RuntimeException failure) {
      remove();
      throw cannotWrite(failure);
    }
  }

  /** Returns what follows the JVM's options on the worker's command line. */
  List<String> command() {
    List<String> command =
        new ArrayList<>(
            List.of(
                "-cp",
                path.resolve(FRAMEWORK) + File.pathSeparator + ownJar,
                WorkerMain.class.getName()));
    command.add(Long.toString(ProcessHandle.current().pid()));
    command.add(path.toString());
    command.addAll(arguments);
    return command;
  }

  /** Returns why the worker could not start, if it has said so. */
  Optional<String> failure() {
    try (InputStream text = Files.newInputStream(path.resolve(WorkerMain.FAILURE))) {
      return Optional.of(new String(text.readNBytes(MAX_FAILURE_BYTES), StandardCharsets.UTF_8));
    } catch (IOException none) {
      return Optional.empty();
    }
  }

  /**
   * A running worker has its jars open. It needs the folder only for files that it has yet to
   * unpack.
   */
  void removeIfUnneeded() {
    if (!neededLater) {
      remove();
    }
  }

  /** Two threads take turns, or one would give up at a file that the other has just removed. */
  synchronized void remove() {
    remove(path);
  }

  private String write(BundleWiring wiring) throws IOException {
    Bundle bundle = wiring.getBundle();
    String name =
        arguments.size()
            + "-"
            + String.valueOf(bundle.getSymbolicName()).replaceAll("[^\\w.-]", "_")
            + ".jar";
    Dictionary<String, String> headers = bundle.getHeaders("");
    neededLater |=
        headers.get(Constants.BUNDLE_NATIVECODE) != null
            || headers.get(Constants.BUNDLE_CLASSPATH) != null;
    List<URL> entries = wiring.findEntries("/", "*", BundleWiring.FINDENTRIES_RECURSE);
    if (entries == null || entries.isEmpty()) {
      // A fragment's wiring has no entries of its own.
      entries = Collections.list(bundle.findEntries("/", "*", true));
    }
    Set<String> written = new HashSet<>();
    try (ZipOutputStream jar =
        new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(path.resolve(name))))) {
      jar.setLevel(Deflater.NO_COMPRESSION);
      for (URL entry : entries) {
        String entryName = entry.getPath().substring(1);
        if (!entryName.endsWith(FRAMEWORK) && written.add(entryName)) {
          jar.putNextEntry(new ZipEntry(entryName));
          if (!entryName.endsWith("/")) {
            try (InputStream content = entry.openStream()) {
              content.transferTo(jar);
            }
          }
        }
      }
    }
    return name;
  }

  /** A process that has ended without stopping its workers could not remove theirs. */
  private void removeAbandoned() throws IOException {
    try (DirectoryStream<Path> siblings =
        Files.newDirectoryStream(path.getParent(), PREFIX + "[0-9]*-*")) {
      for (Path sibling : siblings) {
        String pid = sibling.getFileName().toString().split("-", -1)[2];
        if (!Files.exists(Path.of("/proc", pid)) && isOldAndOurs(sibling)) {
          remove(sibling);
        }
      }
    }
  }

  /** A process of another namespace may have it, and be starting a worker right now. */
  private boolean isOldAndOurs(Path other) {
    try {
      return Files.getOwner(other, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(path))
          && Files.getLastModifiedTime(other)
              .toInstant()
              .isBefore(Instant.now().minus(Duration.ofMinutes(10)));
    } catch (IOException removedMeanwhile) {
      return false;
    }
  }

  private static void remove(Path folder) {
    try (Stream<Path> files = Files.walk(folder)) {
      files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
    } catch (IOException | UncheckedIOException goneAlready) {
      // Nothing depends on its removal.
    }
  }

  private static OffloadException cannotWrite(Exception failure) {
    return new OffloadException(
        ErrorCode.HOST_IO,
        "cannot write its bundles to " + System.getProperty("java.io.tmpdir") + ": " + failure,
        failure);
  }
}
