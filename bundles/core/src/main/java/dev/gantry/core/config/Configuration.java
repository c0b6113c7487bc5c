package dev.gantry.core.config;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The values of the PID dev.gantry, judged by the settings that were declared at one moment.
 *
 * @param accepted the values in force, by name
 * @param undeclared the values that no bundle has declared, by name; such a bundle may yet come
 * @param complaints what was rejected, and why
 */
record Configuration(
    Map<String, String> accepted, Map<String, String> undeclared, List<String> complaints) {
  static final Configuration EMPTY = new Configuration(Map.of(), Map.of(), List.of());

  /** Keys that the framework and FileInstall add. */
  private static final List<String> FOREIGN =
      List.of("component.", "service.", "osgi.", "felix.", "org.apache.", ":");

  /** Returns the user's own keys among a component's properties, with their values as text. */
  static Map<String, String> textsOf(Map<String, Object> properties) {
    Map<String, String> texts = new TreeMap<>();
    for (Map.Entry<String, Object> entry : properties.entrySet()) {
      if (!isForeign(entry.getKey())) {
        Object value = entry.getValue();
        texts.put(
            entry.getKey(),
            value instanceof Object[] items
                ? join(Arrays.asList(items))
                : value instanceof Collection<?> items ? join(items) : value.toString());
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
    Configuration next = new Configuration(new HashMap<>(), new TreeMap<>(), new ArrayList<>());
    for (Map.Entry<String, String> entry : texts.entrySet()) {
      String name = Setting.nameOf(entry.getKey());
      try {
        Optional<Setting> setting = find(name, declared);
        if (setting.isPresent()) {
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
      }
    }
    return next;
  }

  /** Throws for a slip in a declared name. Any other name may be that of an absent bundle. */
  private static Optional<Setting> find(String name, List<Setting> declared) {
    Optional<Setting> found = declared.stream().filter(each -> each.isCalled(name)).findFirst();
    if (found.isEmpty() && declared.stream().anyMatch(each -> isSlip(name, each.name()))) {
      throw new OffloadException(ErrorCode.NOT_FOUND, "there is no such setting");
    }
    return found;
  }

  /** Tells whether two names differ in at most two neighbouring letters. */
  private static boolean isSlip(String typed, String name) {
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
