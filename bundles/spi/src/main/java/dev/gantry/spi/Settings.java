package dev.gantry.spi;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads settings by their environment names, such as {@code GANTRY_HOST_DEVICES}. Case and
 * surrounding spaces do not matter, and an empty value means the default. A bad value throws an
 * {@link OffloadException} that names the setting.
 *
 * <p>The runtime offers its own as a service, which always gives the current values. The service's
 * properties change when they do.
 */
public final class Settings {
  private static final String SIZE_UNITS = "kmgt";

  private final Function<String, @Nullable String> source;

  /** Reads from any source; it returns null for a name that is not set. */
  public Settings(Function<String, @Nullable String> source) {
    this.source = source;
  }

  /**
   * Reads a component's configuration first, where {@code GANTRY_HOST_DEVICES} is spelled {@code
   * gantry.host.devices}, and then the environment.
   */
  public static Settings of(Map<String, ?> configuration) {
    return new Settings(
        name -> {
          Object value = configuration.get(name.toLowerCase(Locale.ROOT).replace('_', '.'));
          return value != null ? value.toString() : System.getenv(name);
        });
  }

  /** Returns the value as it was typed, less surrounding spaces. */
  public Optional<String> text(String name) {
    String value = source.apply(name);
    return value == null || value.isBlank() ? Optional.empty() : Optional.of(value.strip());
  }

  /** Reads 1, true, on or yes, and 0, false, off or no. */
  public boolean flag(String name, boolean fallback) {
    String value = lowerCase(name);
    return switch (value) {
      case "" -> fallback;
      case "1", "true", "on", "yes" -> true;
      case "0", "false", "off", "no" -> false;
      default -> throw invalid(name, "on or off");
    };
  }

  /** Reads a whole number within bounds, in decimal or after {@code 0x} in hexadecimal. */
  public long number(String name, long fallback, long min, long max) {
    String value = lowerCase(name);
    if (value.isEmpty()) {
      return fallback;
    }
    long number;
    try {
      number =
          value.startsWith("0x") ? Long.parseLong(value.substring(2), 16) : Long.parseLong(value);
    } catch (NumberFormatException notANumber) {
      throw outside(name, min, max);
    }
    if (number < min || number > max) {
      throw outside(name, min, max);
    }
    return number;
  }

  /** Reads a size in bytes, such as 4096, 64K, 64 MB or 1GiB. Units are powers of 1024. */
  public long size(String name, long fallback) {
    String value = lowerCase(name);
    if (value.isEmpty()) {
      return fallback;
    }
    Matcher parts = Pattern.compile("(\\d{1,18})\\s*(?:([kmgt])i?)?b?").matcher(value);
    if (parts.matches()) {
      long count = Long.parseLong(parts.group(1));
      int shift = parts.group(2) == null ? 0 : 10 * (SIZE_UNITS.indexOf(parts.group(2)) + 1);
      if (count <= Long.MAX_VALUE >> shift) {
        return count << shift;
      }
    }
    throw invalid(name, "a size such as 4096, 64K or 1G");
  }

  /** Returns the failure for a setting whose value is not what {@code expected} describes. */
  public OffloadException invalid(String name, String expected) {
    return new OffloadException(
        ErrorCode.INVALID_VALUE,
        name + " is '" + text(name).orElse("") + "', but must be " + expected);
  }

  private OffloadException outside(String name, long min, long max) {
    return invalid(name, "a whole number from " + min + " to " + max);
  }

  private String lowerCase(String name) {
    return text(name).orElse("").toLowerCase(Locale.ROOT);
  }
}
