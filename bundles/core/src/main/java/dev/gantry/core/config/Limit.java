package dev.gantry.core.config;

import dev.gantry.OffloadException;
import dev.gantry.spi.Settings;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A setting that holds bundles in check: a value for all, and {@code name=value} for some. */
public enum Limit {
  QUOTA("GANTRY_BUNDLE_QUOTA", "256M, com.example.big=2G, com.example.own=none"),
  QUEUES("GANTRY_BUNDLE_QUEUES", "64, com.example.busy=512, com.example.own=none"),
  ISOLATION("GANTRY_ISOLATION", "on, com.example.trusted=off"),
  KERNEL_TIMEOUT("GANTRY_KERNEL_TIMEOUT", "30, com.example.slow=600, com.example.own=none");

  /** The value of {@code none}. */
  public static final long NONE = Long.MAX_VALUE;

  /** The value for a bundle of which the setting says nothing. */
  public static final long UNSET = -1;

  private static final int MAX_COUNT = 1_000_000_000;

  /** Words that begin with this many equal letters count as one, like isolate and isolation. */
  private static final int STEM_LETTERS = 5;

  /**
   * What the setting says.
   *
   * @param text what it was read from
   */
  public record Values(String text, long usual, Map<String, Long> exceptions) {
    public long of(String bundleName) {
      return exceptions.getOrDefault(bundleName, usual);
    }
  }

  private final String setting;
  private final String example;

  Limit(String setting, String example) {
    this.setting = setting;
    this.example = example;
  }

  /** Returns its name as the environment spells it. */
  public String setting() {
    return setting;
  }

  static Optional<Limit> called(String name) {
    return Stream.of(values()).filter(limit -> limit.setting.equals(name)).findAny();
  }

  /** Returns the limit that a name which no bundle declares was most likely meant for. */
  static Optional<Limit> meantBy(String name) {
    return Stream.of(values()).filter(limit -> limit.resembles(name)).findFirst();
  }

  /** Reads sizes in bytes, counts, seconds, or 1 for on and 0 for off. */
  Values read(String text) {
    Map<String, Long> values = new TreeMap<>();
    for (String item : text.split(",", -1)) {
      if (item.isBlank()) {
        continue;
      }
      int equals = item.indexOf('=');
      String name = item.substring(0, Math.max(equals, 0)).strip();
      String value = item.substring(equals + 1).strip();
      if ((equals >= 0 && (!name.matches("[\\w.-]+") || value.isEmpty()))
          || values.put(name, valueOf(value, text)) != null) {
        throw invalid(text);
      }
    }
    return new Values(text, Objects.requireNonNullElse(values.remove(""), UNSET), values);
  }

  boolean canRead(String text) {
    try {
      read(text);
      return true;
    } catch (OffloadException refused) {
      return false;
    }
  }

  private long valueOf(String value, String text) {
    Settings one = new Settings(_ -> value);
    if (this != ISOLATION && value.equalsIgnoreCase("none")) {
      return NONE;
    }
    try {
      return switch (this) {
        case QUOTA -> one.size(setting, 0);
        case QUEUES -> one.number(setting, 0, 0, MAX_COUNT);
        case KERNEL_TIMEOUT -> one.number(setting, 0, 1, MAX_COUNT);
        case ISOLATION -> one.flag(setting, true) ? 1 : 0;
      };
    } catch (OffloadException notAValue) {
      throw invalid(text);
    }
  }

  private OffloadException invalid(String text) {
    return new Settings(_ -> text.strip()).invalid(setting, "a list such as " + example);
  }

  /** It may have a slip, go on with more words, or lack any of its words but the last. */
  private boolean resembles(String name) {
    List<String> own = List.of(setting.split("_", -1));
    List<String> typed = List.of(name.split("_", -1));
    return Configuration.isSlip(name, setting)
        || name.contains(setting)
        || (isSameWord(typed.getLast(), own.getLast())
            && typed.stream().allMatch(word -> own.stream().anyMatch(it -> isSameWord(word, it))));
  }

  private static boolean isSameWord(String typed, String word) {
    return Configuration.isSlip(typed, word) || typed.regionMatches(0, word, 0, STEM_LETTERS);
  }
}
