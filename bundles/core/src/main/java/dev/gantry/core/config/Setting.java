package dev.gantry.core.config;

import dev.gantry.core.observe.DebugFilter;
import dev.gantry.spi.Settings;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/**
 * A row of the table of settings, which checks a configuration before any reader sees it.
 *
 * @param name as the environment spells it
 * @param kind a word, which for a number is followed by its bounds
 * @param takesEffect from when a change counts
 */
public record Setting(
    String name, String kind, String fallback, String takesEffect, String meaning) {
  public static List<Setting> table() {
    try (InputStream rows =
        Objects.requireNonNull(Setting.class.getResourceAsStream("settings.txt"))) {
      return new String(rows.readAllBytes(), StandardCharsets.UTF_8)
          .lines()
          .filter(line -> !line.startsWith("#"))
          .map(line -> line.split(" \\| ", -1))
          .map(cells -> new Setting(cells[0], cells[1], cells[2], cells[3], cells[4]))
          .toList();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Returns its name as a configuration spells it. */
  public String key() {
    return name.toLowerCase(Locale.ROOT).replace('_', '.');
  }

  /** Throws a failure that names the setting unless this is a value of it. */
  public void check(String value) {
    checkAs(name, value);
  }

  /** OpenMP's limits also come with a suffix that says which devices they are for. */
  boolean isCalled(String given) {
    return given.matches(name.startsWith("OMP_") ? name + "(_ALL|_DEV|_DEV_\\d+)?" : name);
  }

  void checkAs(String given, String value) {
    Settings one = new Settings(_ -> value);
    String[] words = kind.split(" ", -1);
    switch (words[0]) {
      case "flag" -> one.flag(given, false);
      case "size" -> one.size(given, 0);
      case "number" -> one.number(given, 0, Long.parseLong(words[1]), Long.parseLong(words[2]));
      case "quotas" -> Quotas.read(one);
      case "topics" -> {
        if (!DebugFilter.read(one).unknown().isEmpty()) {
          throw one.invalid(given, DebugFilter.form());
        }
      }
      case "file" -> {
        if (!one.text(given).map(Setting::canWrite).orElse(true)) {
          throw one.invalid(given, "a file that can be written");
        }
      }
      default -> {}
    }
  }

  private static boolean canWrite(String path) {
    File file = new File(path).getAbsoluteFile();
    File folder = file.getParentFile();
    return file.exists()
        ? !file.isDirectory() && file.canWrite()
        : folder != null && folder.isDirectory() && folder.canWrite();
  }
}
