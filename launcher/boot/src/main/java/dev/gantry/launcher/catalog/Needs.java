package dev.gantry.launcher.catalog;

import dev.gantry.launcher.framework.JdkBundle;
import dev.gantry.plugins.Requirements;
import dev.gantry.plugins.Wait;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Constants;
import org.osgi.resource.Capability;
import org.osgi.resource.Requirement;

/**
 * Works out from their manifests what jars need of each other, whether they have started or not.
 */
public final class Needs {
  private Needs() {}

  /** Throws if a plugin that stays needs something that only the plugins of these names have. */
  public static void requireRemovable(Catalog catalog, List<String> names) {
    List<Entry> leaving = new ArrayList<>();
    List<Entry> staying = new ArrayList<>();
    for (Entry entry : catalog.withSpares()) {
      (entry.isPlugin() && names.contains(entry.name()) ? leaving : staying).add(entry);
    }
    requireStillMet(leaving, staying, List.of());
  }

  /** Likewise where other jars arrive, which may take the leaving ones' place. */
  static void requireStillMet(List<Entry> leaving, List<Entry> staying, List<KnownJar> arriving) {
    List<KnownJar> providers = new ArrayList<>(arriving);
    staying.forEach(entry -> providers.add(entry.jar));
    for (Entry old : leaving) {
      StringJoiner losses = new StringJoiner("; ");
      for (Entry user : staying) {
        if (user.isPlugin() && user.refusal == null) {
          user.jar.resource().getRequirements(null).stream()
              .filter(need -> Requirements.isMandatory(need) && meets(old.jar, need))
              .filter(need -> providers.stream().noneMatch(jar -> meets(jar, need)))
              .filter(need -> !JdkBundle.has(Requirements.nameOf(need)))
              .findFirst()
              .ifPresent(
                  need -> losses.add(user.name() + " needs " + Requirements.describe(need, "")));
        }
      }
      if (losses.length() > 0) {
        KnownJar successor =
            arriving.stream()
                .filter(jar -> jar.symbolicName().equals(old.name()))
                .findAny()
                .orElse(null);
        throw successor == null
            ? new Refusal(old.jar, losses.toString())
            : new Refusal(
                successor,
                "it would replace %s %s, from which %s"
                    .formatted(old.name(), old.jar.version(), losses));
      }
    }
  }

  /** Returns an idle entry that has what another requires. Spares come last. */
  static @Nullable Entry providerOf(Requirement requirement, Entry requirer, Catalog catalog) {
    Entry provider =
        firstThatMeets(
            requirement, catalog.entries().stream().filter(entry -> !entry.spare).toList());
    if (provider != null) {
      return provider;
    }
    // The class path's loader can see only the class path.
    return firstThatMeets(
        requirement,
        catalog.withSpares().stream()
            .filter(entry -> entry.spare)
            .sorted(
                Comparator.comparing(
                    entry -> entry.jar.isOnClassPath() != requirer.jar.isOnClassPath()))
            .toList());
  }

  /** Puts an unmet requirement into words, with the versions that plugins do have. */
  static Wait describe(Requirement requirement, Catalog catalog) {
    StringJoiner others = new StringJoiner(", ");
    String namespace = requirement.getNamespace();
    for (Entry entry : catalog.entries()) {
      for (Capability offer : entry.jar.resource().getCapabilities(namespace)) {
        Map<String, Object> offered = offer.getAttributes();
        if (entry.refusal == null
            && Requirements.nameOf(requirement).equals(offered.get(namespace))) {
          others.add(
              entry.name()
                  + " has "
                  + offered.getOrDefault(Constants.VERSION_ATTRIBUTE, entry.jar.version()));
        }
      }
    }
    catalog.plainJars.forEach(
        (source, packages) -> {
          if (packages.contains(Requirements.nameOf(requirement))) {
            others.add(source + " has it, but is not a bundle");
          }
        });
    return Requirements.describe(requirement, others.toString());
  }

  private static @Nullable Entry firstThatMeets(Requirement requirement, List<Entry> entries) {
    for (Entry entry : entries) {
      if (entry.isIdle() && meets(entry.jar, requirement)) {
        return entry;
      }
    }
    return null;
  }

  private static boolean meets(KnownJar jar, Requirement requirement) {
    // Parsing a manifest takes milliseconds, and most cannot match.
    if (Requirements.isPackage(requirement)
        && !String.valueOf(jar.header(Constants.EXPORT_PACKAGE))
            .contains(Requirements.nameOf(requirement))) {
      return false;
    }
    for (Capability capability : jar.resource().getCapabilities(requirement.getNamespace())) {
      if (Requirements.matches(requirement, capability)) {
        return true;
      }
    }
    return false;
  }
}
