package dev.gantry.launcher;

import java.io.File;
import java.util.Objects;

/** Where a user's files are, by the XDG conventions. */
final class UserFolders {
  private UserFolders() {}

  static File plugins() {
    return new File(base("XDG_DATA_HOME", ".local/share"), "gantry/plugins");
  }

  static File settings() {
    return new File(base("XDG_CONFIG_HOME", ".config"), "gantry");
  }

  static File home() {
    return new File(Objects.requireNonNullElse(System.getenv("HOME"), "/nonexistent"));
  }

  private static File base(String variable, String inHome) {
    String folder = System.getenv(variable);
    return folder != null && !folder.isEmpty() ? new File(folder) : new File(home(), inHome);
  }
}
