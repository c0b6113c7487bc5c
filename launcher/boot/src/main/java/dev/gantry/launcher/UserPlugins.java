package dev.gantry.launcher;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;

/**
 * The plugins that every program of this user gets: a folder of jars, named by their symbolic
 * names.
 */
final class UserPlugins {
  private UserPlugins() {}

  static File folder() {
    String data = System.getenv("XDG_DATA_HOME");
    return new File(
        data != null && !data.isEmpty()
            ? data
            : Objects.requireNonNullElse(System.getenv("HOME"), "/nonexistent") + "/.local/share",
        "gantry/plugins");
  }

  static void save(String name, Path jar) {
    try {
      Path folder =
          Files.createDirectories(
              folder().toPath(),
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      Path partial =
          Files.write(Files.createTempFile(folder, name, ".partial"), Files.readAllBytes(jar));
      Files.move(partial, folder.resolve(name + ".jar"), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException failure) {
      throw new OffloadException(
          ErrorCode.HOST_IO, "cannot write to " + folder() + ": " + failure, failure);
    }
  }

  static void delete(String name) {
    if (name.contains("/") || !new File(folder(), name + ".jar").delete()) {
      throw new OffloadException(
          ErrorCode.NOT_FOUND, "this user has installed no plugin called " + name);
    }
  }
}
