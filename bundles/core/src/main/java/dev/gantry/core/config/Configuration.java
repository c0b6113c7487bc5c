package dev.gantry.core.config;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The values of the PID dev.gantry, judged by the settings that were declared at one moment.
 *
 * @param accepted the values in force, by name
 * @param undeclared the values that no bundle has declared, by name; such a bundle may yet come
 * @param complaints what was rejected, and why
 * @param unreadable why a limit that somebody has tried to set has no value
 */
record Configuration(
    Map<String, String> accepted,
    Map<String, String> undeclared,
    List<String> complaints,
    Map<Limit, String> unreadable) {
  static final Configuration EMPTY = new Configuration(Map.of(), Map.of(), List.of(), Map.of());

  /**
   * A byte-order mark, as itself or as its UTF-8 bytes, which FileInstall leaves in the first key.
   */
  private static final String MARK = "^(\uFEFF|\u00EF\u00BB\u00BF)";

  /** A no-break space, likewise. */
  private static final String HARD_SPACE = "\u00C2?\u00A0";

  /** Keys that the framework and FileInstall add, and a comment that follows a byte-order mark. */
  private static final List<String> FOREIGN =
      List.of("component.", "service.", "osgi.", "felix.", "org.apache.", ":", "#", "!");

  /** Returns the user's own keys among a component's properties, with their values as text. */
  static Map<String, String> textsOf(Map<String, Object> properties) {
    Map<String, String> texts = new TreeMap<>();
    for (Map.Entry<String, Object> entry : properties.entrySet()) {
      String key = isForeign(entry.getKey()) ? "" : clean(entry.getKey().replaceFirst(MARK, ""));
      if (!key.isEmpty() && !isForeign(key)) {
        Object value = entry.getValue();
        texts.put(
            key,
            clean(
                value instanceof Object[] items
                    ? join(Arrays.asList(items))
                    : value instanceof Collection<?> items ? join(items) : value.toString()));
      }
    }
    return texts;
  }

  /** Returns a value, with the environment behind the configuration. */
  @Nullable String valueOf(String name) {
    String value = accepted.getOrDefault(name, undeclared.get(name));
    return value != null ? value : System.getenv(name);
  }

  /** Tells whether a bundle that comes or goes could change the verdict. */
  boolean isUnsettled() {
    return !undeclared.isEmpty() || !complaints.isEmpty();
  }

  /** Returns the next configuration, in which a rejected setting keeps the value that it had. */
  Configuration followedBy(Map<String, String> texts, List<Setting> declared) {
    Configuration next =
        new Configuration(
            new HashMap<>(), new TreeMap<>(), new ArrayList<>(), new EnumMap<>(Limit.class));
    String damage = damageIn(texts);
    if (damage != null) {
      next.complaints.add(RuntimeSettings.PID + " is rejected: " + damage);
      next.accepted.putAll(accepted);
      Stream.of(Limit.values()).forEach(limit -> keep(limit, damage, next));
      return next;
    }
    Map<Limit, String> missed = new EnumMap<>(Limit.class);
    for (Map.Entry<String, String> entry : texts.entrySet()) {
      String name = Setting.nameOf(entry.getKey());
      try {
        Optional<Setting> setting = find(name, declared);
        if (setting.isPresent()) {
          requireWhole(name, entry.getValue(), texts, declared);
          next.accepted.put(name, setting.get().checked(name, entry.getValue()));
        } else {
          next.undeclared.put(name, entry.getValue());
        }
      } catch (OffloadException rejected) {
        String before = accepted.getOrDefault(name, System.getenv(name));
        next.complaints.add(
            RuntimeSettings.PID
                + ": "
                + entry.getKey()
                + " is rejected: "
                + rejected.getMessage()
                + (before == null ? "" : "; it stays '" + before + "'"));
        if (before != null) {
          next.accepted.put(name, before);
        }
        if (declared.stream().noneMatch(each -> each.isCalled(name))
            || Limit.called(name).isPresent()) {
          Limit.meantBy(name)
              .ifPresent(
                  limit ->
                      missed.put(limit, entry.getKey() + " is rejected: " + rejected.getMessage()));
        }
      }
    }
    missed.forEach((limit, cause) -> keep(limit, cause, next));
    return next;
  }

  /** Gives the next configuration the value that a limit has had, or else the cause of its lack. */
  private void keep(Limit limit, String cause, Configuration next) {
    String name = limit.setting();
    String value = next.accepted.getOrDefault(name, valueOf(name));
    if (value == null || value.isBlank()) {
      next.unreadable.put(limit, cause);
    } else {
      next.accepted.put(name, value);
    }
  }

  /** Returns why the file as a whole makes no sense, or null. */
  private static @Nullable String damageIn(Map<String, String> texts) {
    return texts.keySet().stream().anyMatch(key -> key.indexOf(0) >= 0)
        ? "its file is UTF-16 text; save it as UTF-8"
        : texts.get(RuntimeSettings.UNREADABLE);
  }

  /** The rest of a list whose line was broken without a backslash turns up as another key. */
  private static void requireWhole(
      String name, String value, Map<String, String> texts, List<Setting> declared) {
    Limit limit = Limit.called(name).orElse(null);
    if (limit == null || !(value.isEmpty() || value.endsWith(","))) {
      return;
    }
    texts.forEach(
        (key, rest) -> {
          boolean goesOn =
              limit.canRead(key) || (!value.isEmpty() && limit.canRead(key + "=" + rest));
          if (goesOn && declared.stream().noneMatch(each -> each.isCalled(Setting.nameOf(key)))) {
            throw new OffloadException(
                ErrorCode.INVALID_VALUE,
                "it breaks off, and "
                    + key
                    + " is no setting; end a line with a backslash to go on in the next");
          }
        });
  }

  private static String clean(String text) {
    return text.replaceAll(HARD_SPACE, " ").strip();
  }

  /** Throws for a slip in a declared name. Any other name may be that of an absent bundle. */
  private static Optional<Setting> find(String name, List<Setting> declared) {
    Optional<Setting> found = declared.stream().filter(each -> each.isCalled(name)).findFirst();
    if (found.isEmpty()
        && !declared.isEmpty()
        && (Limit.meantBy(name).isPresent()
            || declared.stream().anyMatch(each -> isSlip(name, each.name())))) {
      throw new OffloadException(ErrorCode.NOT_FOUND, "there is no such setting");
    }
    return found;
  }

  /** Tells whether two names differ in at most two neighbouring letters. */
  static boolean isSlip(String typed, String name) {
    int shorter = Math.min(typed.length(), name.length());
    int same = 0;
    while (same < shorter && typed.charAt(same) == name.charAt(same)) {
      same++;
    }
    int rest = Math.max(typed.length(), name.length()) - same - 2;
    return rest <= 0
        || (rest <= shorter - same && typed.endsWith(name.substring(name.length() - rest)));
  }

  private static String join(Collection<?> items) {
    return items.stream().map(String::valueOf).collect(Collectors.joining(","));
  }

  private static boolean isForeign(String key) {
    for (String prefix : FOREIGN) {
      if (key.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
