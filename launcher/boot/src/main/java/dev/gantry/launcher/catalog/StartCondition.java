package dev.gantry.launcher.catalog;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.Demand;
import dev.gantry.core.config.Targets;
import dev.gantry.spi.Settings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.osgi.framework.Constants;

/**
 * When a bundle has to start, as its header {@code Gantry-Start} says. Any one of its clauses is
 * enough. docs/plugins.md describes those for plugins.
 */
public final class StartCondition {
  /** The demand that every program makes. */
  public static final String ALWAYS = "always";

  /** The demand of a program that uses the Java API. */
  public static final String API = "api";

  static final String NAME = "Gantry-Start";
  private static final String ON_NEED = "needed";
  static final StartCondition NEEDED = new StartCondition(List.of(ON_NEED), Targets.UNSTATED);

  private static final String IMPORT = "import:";
  private static final String HEADER = "header:";
  private static final String DRIVER = "driver";
  private static final String SETTING = "setting:";
  private static final Set<String> WORDS =
      Set.of(
          ALWAYS,
          ON_NEED,
          DRIVER,
          Demand.RPC,
          Demand.TOOLS,
          Demand.SANITIZER,
          Demand.ISOLATION,
          API);

  private final List<String> clauses;
  private final Targets targets;

  private StartCondition(List<String> clauses, Targets targets) {
    this.clauses = clauses;
    this.targets = targets;
  }

  /** Reads a jar's headers, or throws. */
  static StartCondition of(KnownJar jar) {
    List<String> clauses = new ArrayList<>();
    for (String clause : clausesOf(jar)) {
      int end = clause.indexOf(':') + 1;
      String kind = (end == 0 ? clause : clause.substring(0, end)).toLowerCase(Locale.ROOT);
      String argument = end == 0 ? "" : clause.substring(end).strip();
      if (end == 0
          ? !WORDS.contains(kind)
          : argument.isEmpty() || !List.of(SETTING, IMPORT, HEADER).contains(kind)) {
        throw new OffloadException(
            ErrorCode.INVALID_VALUE,
            "its Gantry-Start has '"
                + clause
                + "', but takes always, needed, driver, rpc and setting:NAME");
      }
      clauses.add(kind.concat(argument));
    }
    return new StartCondition(
        clauses.isEmpty() ? List.of(usualClause(jar)) : clauses,
        Targets.parse(Objects.requireNonNullElse(jar.header(Targets.HEADER), "")));
  }

  /** A plugin that only exports packages can wait for somebody to import one. */
  private static String usualClause(KnownJar jar) {
    boolean isPassive =
        !jar.isOnClassPath()
            && jar.isLibrary()
            && !jar.isFragment()
            && jar.header(Constants.PROVIDE_CAPABILITY) == null;
    return isPassive ? ON_NEED : ALWAYS;
  }

  boolean isAlways() {
    return clauses.contains(ALWAYS);
  }

  boolean isMet(Collection<String> demands, Settings settings) {
    for (String clause : clauses) {
      if (demands.contains(clause)
          || (clause.equals(DRIVER) && wantsDriver(demands))
          || (clause.startsWith(SETTING)
              && demands.contains(ALWAYS)
              && isSet(clause.substring(SETTING.length()), settings))) {
        return true;
      }
    }
    return false;
  }

  /** Tells whether the arrival of this plugin starts the bundle. */
  boolean isMetBy(KnownJar plugin, Collection<String> imports) {
    for (String clause : clauses) {
      if ((clause.startsWith(IMPORT) && imports.contains(clause.substring(IMPORT.length())))
          || (clause.startsWith(HEADER)
              && plugin.header(clause.substring(HEADER.length())) != null)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public String toString() {
    return String.join(", ", clauses);
  }

  private boolean wantsDriver(Collection<String> demands) {
    for (String demand : demands) {
      if (demand.startsWith(Demand.DRIVER) && mayRun(demand.substring(Demand.DRIVER.length()))) {
        return true;
      }
    }
    return false;
  }

  private boolean mayRun(String triple) {
    return triple.isEmpty() || targets.allows(triple);
  }

  /** With {@code NAME~text}, the value has to contain that text. */
  private static boolean isSet(String test, Settings settings) {
    int tilde = test.indexOf('~');
    String value = settings.text(tilde < 0 ? test : test.substring(0, tilde)).orElse("");
    return tilde < 0 ? !value.isEmpty() : value.contains(test.substring(tilde + 1));
  }

  private static List<String> clausesOf(KnownJar jar) {
    List<String> words = new ArrayList<>();
    for (String word : Objects.requireNonNullElse(jar.header(NAME), "").split(",", -1)) {
      if (!word.isBlank()) {
        words.add(word.strip());
      }
    }
    return words;
  }
}
