package dev.gantry.core.config;

import java.util.ArrayList;
import java.util.List;

/**
 * The LLVM triples that a driver runs.
 *
 * @param prefixes how they begin; none if the driver has not said
 */
public record Targets(List<String> prefixes) {
  public static final Targets UNSTATED = new Targets(List.of());

  public static final String HEADER = "Gantry-Targets";

  /** Reads a list that is separated by commas. */
  public static Targets parse(String text) {
    List<String> prefixes = new ArrayList<>();
    for (String prefix : text.split(",", -1)) {
      if (!prefix.isBlank()) {
        prefixes.add(prefix.strip());
      }
    }
    return new Targets(prefixes);
  }

  /** Reads a bundle's header, or throws if that is damaged. */
  public static Targets of(Declaration bundle) {
    String header = bundle.header(HEADER);
    Targets targets = header == null ? UNSTATED : parse(header);
    try {
      for (String prefix : targets.prefixes) {
        requireTriple(prefix);
      }
    } catch (IllegalArgumentException damaged) {
      throw Damage.in(bundle, HEADER, damaged);
    }
    return targets;
  }

  /** An ordinary start comes here, so it compiles no pattern. */
  static void requireTriple(String text) {
    boolean valid = !text.isEmpty();
    for (int at = 0; at < text.length(); at++) {
      char next = text.charAt(at);
      valid &= Character.isLetterOrDigit(next) || "_.-".indexOf(next) >= 0;
    }
    if (!valid) {
      throw new IllegalArgumentException("'" + text + "' is not how an LLVM triple begins");
    }
  }

  /** Tells whether it names a triple. A bare image has only the first word of its triple. */
  public boolean names(String triple) {
    for (String prefix : prefixes) {
      if (triple.startsWith(prefix) || prefix.startsWith(triple.concat("-"))) {
        return true;
      }
    }
    return false;
  }

  /** Tells whether the driver is worth asking about code for a triple. */
  public boolean allows(String triple) {
    return prefixes.isEmpty() || names(triple);
  }
}
