package dev.gantry.core.config;

import dev.gantry.core.observe.DebugFilter;
import dev.gantry.spi.Settings;
import java.io.File;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A setting that a bundle has declared. It checks a value before any reader sees it.
 *
 * @param name as the environment spells it
 * @param min the least number or size, or the least length of a text
 * @param options the label of each value that it may have; empty if it may have any
 * @param maxItems how many values it may have, separated by commas; 0 if it is no list
 * @param takesEffect from when a change counts, or empty
 */
public record Setting(
    String name,
    Kind kind,
    BigDecimal min,
    BigDecimal max,
    Map<String, String> options,
    int maxItems,
    String fallback,
    String takesEffect,
    String meaning) {
  /** What a value is. */
  public enum Kind {
    FLAG,
    NUMBER,
    DECIMAL,
    SIZE,
    TEXT,
    /** Text that no message repeats, and that is therefore not checked. */
    PASSWORD,
    /** The path of a file to be written. */
    FILE,
    /** See {@link Limit}. */
    LIMIT,
    /** See {@link DebugFilter}. */
    TOPICS
  }

  /** Reads those of a bundle's Metatype, or throws if that is damaged. */
  public static List<Setting> of(Declaration bundle) {
    return MetatypeReader.read(bundle);
  }

  /** Returns how the environment spells the key of a configuration. */
  public static String nameOf(String key) {
    return key.toUpperCase(Locale.ROOT).replace('.', '_').replace('-', '_');
  }

  /** Returns its name as a configuration spells it. */
  public String key() {
    return name.toLowerCase(Locale.ROOT).replace('_', '.');
  }

  /** Throws a failure that names the setting unless this is a value of it. */
  public void check(String value) {
    checked(name, value);
  }

  /** OpenMP's limits also come with a suffix that says which devices they are for. */
  boolean isCalled(String given) {
    return given.equals(name)
        || (name.startsWith("OMP_") && given.matches(name + "(_ALL|_DEV|_DEV_\\d+)"));
  }

  /** Returns a value with each option spelled as it was declared, or throws. */
  String checked(String given, String value) {
    if (value.isBlank() || kind == Kind.PASSWORD) {
      return value;
    }
    if (maxItems == 0) {
      return checkedItem(given, value);
    }
    List<String> items = new ArrayList<>();
    for (String item : value.split(",", -1)) {
      if (!item.isBlank()) {
        items.add(checkedItem(given, item.strip()));
      }
    }
    if (items.size() > maxItems) {
      throw new Settings(_ -> value).invalid(given, "a list of at most " + maxItems);
    }
    return String.join(",", items);
  }

  private String checkedItem(String given, String value) {
    Settings one = new Settings(_ -> value);
    String text = value.strip();
    switch (kind) {
      case FLAG -> one.flag(given, false);
      case NUMBER -> one.number(given, 0, min.longValue(), max.longValue());
      case DECIMAL -> require(isDecimal(text), one, given, "a number" + bounds());
      case SIZE -> require(isWithin(one.size(given, 0)), one, given, "a size" + bounds());
      case TEXT, PASSWORD ->
          require(isWithin(text.length()), one, given, "a text with a length" + bounds());
      case FILE -> require(canWrite(text), one, given, "a file that can be written");
      case LIMIT -> Limit.called(name).ifPresent(limit -> limit.read(value));
      case TOPICS ->
          require(DebugFilter.read(one).unknown().isEmpty(), one, given, DebugFilter.form());
    }
    if (options.isEmpty() || options.containsKey(text)) {
      return value;
    }
    return options.keySet().stream()
        .filter(text::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(() -> one.invalid(given, "one of " + String.join(", ", options.keySet())));
  }

  private static void require(boolean holds, Settings one, String given, String expected) {
    if (!holds) {
      throw one.invalid(given, expected);
    }
  }

  private String bounds() {
    return " from " + min + " to " + max;
  }

  private boolean isDecimal(String text) {
    try {
      return isWithin(new BigDecimal(text));
    } catch (NumberFormatException notANumber) {
      return false;
    }
  }

  private boolean isWithin(long value) {
    return isWithin(BigDecimal.valueOf(value));
  }

  private boolean isWithin(BigDecimal value) {
    return value.compareTo(min) >= 0 && value.compareTo(max) <= 0;
  }

  private static boolean canWrite(String path) {
    File file = new File(path).getAbsoluteFile();
    File folder = file.getParentFile();
    return file.exists()
        ? !file.isDirectory() && file.canWrite()
        : folder != null && folder.isDirectory() && folder.canWrite();
  }
}
