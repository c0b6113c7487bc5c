package dev.gantry.launcher;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.launcher.catalog.Catalog;
import dev.gantry.launcher.catalog.KnownJar;
import dev.gantry.launcher.catalog.PluginFiles;
import dev.gantry.launcher.framework.ClassPathJar;
import dev.gantry.plugins.BundleJar;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The plugins that every program of this user gets: a folder of jars, named by their symbolic
 * names. An instance has the folder's lock.
 *
 * <p>A change is written to a folder inside it, with a jar for each that arrives and an empty
 * {@code NAME.jar.removed} for each that goes. It counts from the moment that this is renamed to
 * {@code .pending}, however far its files have then been moved into place.
 */
final class UserPlugins implements AutoCloseable {
  private static final String PENDING = ".pending";
  private static final String REMOVED = ".removed";

  private final Path folder = UserFolders.plugins().toPath();
  private final FileChannel lock;

  /** Waits for other commands that change the folder. */
  UserPlugins() {
    try {
      createPrivate(folder);
      lock =
          FileChannel.open(
              folder.resolve(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      lock.lock();
      finishPending();
    } catch (IOException failure) {
      throw cannotWrite(failure);
    }
  }

  /** Returns the class path's bundles and the user's plugins. */
  static Catalog catalog(List<ClassPathJar> classPath) {
    while (true) {
      long changed = UserFolders.plugins().lastModified();
      Catalog catalog = new Catalog(classPath);
      for (File jar : files()) {
        catalog.add(jar);
      }
      if (changed == UserFolders.plugins().lastModified()) {
        return catalog;
      }
    }
  }

  /** Adds to those the plugins of GANTRY_BUNDLES and the deploy folder. */
  static Catalog catalogOfRun(List<ClassPathJar> classPath) {
    Catalog catalog = catalog(classPath);
    for (String path :
        Objects.requireNonNullElse(System.getenv("GANTRY_BUNDLES"), "").split(":", -1)) {
      if (!path.isBlank()) {
        catalog.add(new File(path.strip()));
      }
    }
    for (File file : DeployFolder.files()) {
      catalog.add(file);
    }
    return catalog;
  }

  /** Returns the files that hold a plugin. One that was copied there by hand may have any name. */
  static List<File> filesOf(String name) {
    return files().stream()
        .filter(file -> file.getName().equals(name + ".jar") || holds(file, name))
        .toList();
  }

  /** Stores these jars, and drops the plugins that they replace and those of these names. */
  void change(List<KnownJar> arriving, List<String> removals) {
    try {
      Path staging = folder.resolve(".staging");
      delete(staging);
      createPrivate(staging);
      List<String> names = new ArrayList<>(removals);
      for (KnownJar jar : arriving) {
        names.add(jar.symbolicName());
        try (InputStream content = jar.open()) {
          Files.write(
              createPrivateFile(staging.resolve(jar.symbolicName() + ".jar")),
              content.readAllBytes(),
              StandardOpenOption.SYNC);
        }
      }
      for (String name : names) {
        for (File old : filesOf(name)) {
          if (!Files.exists(staging.resolve(old.getName()))) {
            Files.write(staging.resolve(old.getName() + REMOVED), new byte[0]);
          }
        }
      }
      Files.move(staging, folder.resolve(PENDING), StandardCopyOption.ATOMIC_MOVE);
      finishPending();
    } catch (IOException failure) {
      throw cannotWrite(failure);
    }
  }

  @Override
  public void close() {
    try {
      lock.close();
    } catch (IOException failure) {
      throw cannotWrite(failure);
    }
  }

  private static List<File> files() {
    File folder = UserFolders.plugins();
    List<File> files = PluginFiles.in(folder, ".jar");
    for (File pending : PluginFiles.in(new File(folder, PENDING), ".jar", REMOVED)) {
      files.remove(new File(folder, jarNameOf(pending)));
      if (!pending.getName().endsWith(REMOVED)) {
        files.add(pending);
      }
    }
    return files;
  }

  private void finishPending() throws IOException {
    for (File pending : PluginFiles.in(folder.resolve(PENDING).toFile(), ".jar", REMOVED)) {
      Path place = folder.resolve(jarNameOf(pending));
      if (pending.getName().endsWith(REMOVED)) {
        Files.deleteIfExists(place);
      } else {
        Files.move(pending.toPath(), place, StandardCopyOption.ATOMIC_MOVE);
      }
    }
    delete(folder.resolve(PENDING));
  }

  private static String jarNameOf(File pending) {
    String name = pending.getName();
    return name.endsWith(REMOVED) ? name.substring(0, name.length() - REMOVED.length()) : name;
  }

  private static boolean holds(File file, String name) {
    try {
      return BundleJar.check(file.toPath()).equals(name);
    } catch (OffloadException unreadable) {
      return false;
    }
  }

  private static void delete(Path flatFolder) throws IOException {
    for (File file : Objects.requireNonNullElse(flatFolder.toFile().listFiles(), new File[0])) {
      Files.delete(file.toPath());
    }
    Files.deleteIfExists(flatFolder);
  }

  private static void createPrivate(Path folder) throws IOException {
    Files.createDirectories(
        folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
  }

  private static Path createPrivateFile(Path file) throws IOException {
    return Files.createFile(
        file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
  }

  private static OffloadException cannotWrite(IOException failure) {
    return new OffloadException(
        ErrorCode.HOST_IO, "cannot write to " + UserFolders.plugins() + ": " + failure, failure);
  }
}
