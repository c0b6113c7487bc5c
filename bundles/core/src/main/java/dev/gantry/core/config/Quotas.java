package dev.gantry.core.config;

import dev.gantry.OffloadException;
import dev.gantry.spi.Settings;
import java.util.HashMap;
import java.util.Map;

/**
 * What GANTRY_BUNDLE_QUOTA says: a size for all bundles, and {@code name=size} for some.
 *
 * @param text what it was read from
 */
public record Quotas(String text, long usualBytes, Map<String, Long> exceptions) {
  public static final String SETTING = "GANTRY_BUNDLE_QUOTA";
  public static final long NO_LIMIT = Long.MAX_VALUE;

  public static Quotas read(Settings settings) {
    String text = settings.text(SETTING).orElse("");
    Map<String, Long> sizes = new HashMap<>();
    for (String item : text.split(",", -1)) {
      int equals = item.indexOf('=');
      String name = item.substring(0, Math.max(equals, 0)).strip();
      String size = item.substring(equals + 1).strip();
      if (item.isBlank()) {
        continue;
      }
      if ((equals >= 0 && (!name.matches("[\\w.-]+") || size.isEmpty()))
          || sizes.put(name, bytesOf(size, settings)) != null) {
        throw invalid(settings);
      }
    }
    return new Quotas(text, sizes.getOrDefault("", NO_LIMIT), sizes);
  }

  public long of(String bundleName) {
    return exceptions.getOrDefault(bundleName, usualBytes);
  }

  private static long bytesOf(String size, Settings settings) {
    try {
      return size.equalsIgnoreCase("none") ? NO_LIMIT : new Settings(_ -> size).size(SETTING, 0);
    } catch (OffloadException notASize) {
      throw invalid(settings);
    }
  }

  private static OffloadException invalid(Settings settings) {
    return settings.invalid(
        SETTING, "a list such as 256M, com.example.big=2G, com.example.own=none");
  }
}
