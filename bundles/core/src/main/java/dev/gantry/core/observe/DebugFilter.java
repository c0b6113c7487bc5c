package dev.gantry.core.observe;

import dev.gantry.spi.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/**
 * What LIBOMPTARGET_DEBUG asks for: a level, or a list of {@code Type} and {@code Type:level}.
 *
 * @param brief the bits of the topics at level 1 or more
 * @param detailed the bits of those at level 2 or more
 * @param unknown the types that were named and do not exist
 */
public record DebugFilter(int brief, int detailed, List<String> unknown) {
  private static final String SETTING = "LIBOMPTARGET_DEBUG";

  public static DebugFilter read(Settings settings) {
    int brief = 0;
    int detailed = 0;
    List<String> unknown = new ArrayList<>();
    for (String item : settings.text(SETTING).orElse("").split(",", -1)) {
      int colon = item.indexOf(':');
      String type = (colon < 0 ? item : item.substring(0, colon)).strip();
      if (type.isEmpty()) {
        continue;
      }
      int level = colon < 0 ? levelOf(type) : levelOf(item.substring(colon + 1).strip());
      int bits = colon < 0 && level >= 0 ? bitsOf("all") : bitsOf(type);
      if (bits == 0 || (colon >= 0 && level < 0)) {
        unknown.add(item.strip());
        continue;
      }
      brief = level == 0 ? brief & ~bits : brief | bits;
      detailed = level >= 2 ? detailed | bits : detailed & ~bits;
    }
    return new DebugFilter(brief, detailed, unknown);
  }

  String complaint() {
    return SETTING + ": ignoring " + unknown + "; write " + form();
  }

  public static String form() {
    StringJoiner types = new StringJoiner(", ");
    for (Topic topic : Topic.values()) {
      types.add(topic.label);
    }
    return "Type or Type:level, with All or one of " + types;
  }

  /** Returns -1 for what is not a level. */
  private static int levelOf(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "on", "true", "yes" -> 1;
      case "off", "false", "no" -> 0;
      default -> text.matches("\\d{1,9}") ? Integer.parseInt(text) : -1;
    };
  }

  private static int bitsOf(String type) {
    int bits = 0;
    for (Topic topic : Topic.values()) {
      if (type.equalsIgnoreCase(topic.label)
          || (type.equalsIgnoreCase("all") && !topic.isShownOnlyWhenNamed())) {
        bits |= topic.bit;
      }
    }
    return bits;
  }
}
