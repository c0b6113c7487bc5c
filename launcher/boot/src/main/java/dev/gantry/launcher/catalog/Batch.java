package dev.gantry.launcher.catalog;

import dev.gantry.launcher.framework.JdkBundle;
import dev.gantry.plugins.Requirements;
import dev.gantry.plugins.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.wiring.BundleRequirement;
import org.osgi.framework.wiring.FrameworkWiring;

/** Bundles that are installed and resolved together, with all that they need of the catalog. */
final class Batch {
  private static long installed;

  private final Loader loader;
  private final BundleContext context;
  private final List<Entry> entries = new ArrayList<>();
  private final List<Entry> completed = new ArrayList<>();

  Batch(Loader loader) {
    this.loader = loader;
    context = loader.context;
  }

  /** Returns what it has installed, each after what it needs. */
  List<Entry> entries() {
    return entries;
  }

  /**
   * Installs and resolves these entries. It starts nothing.
   *
   * @throws Refusal with what it has installed still there
   */
  void prepare(List<Entry> wanted) {
    for (Entry entry : wanted) {
      install(entry);
    }
    for (Entry entry : wanted) {
      complete(entry);
    }
    List<Bundle> bundles = new ArrayList<>();
    for (Entry entry : entries) {
      bundles.add(entry.bundle);
    }
    // Together they resolve sooner.
    if (!context.getBundle().adapt(FrameworkWiring.class).resolveBundles(bundles)) {
      refuseUnresolved();
    }
  }

  static String reasonOf(BundleException failure) {
    Throwable cause = failure;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    String text = cause instanceof BundleException ? cause.getMessage() : cause.toString();
    // The resolver names each bundle twice, and goes on to list chains of imports.
    return String.valueOf(text)
        .lines()
        .findFirst()
        .orElse("")
        .replaceAll(" \\[\\S+ \\[\\d+\\]\\(R [\\d.]+\\)\\]| \\[\\d+\\]\\(R [\\d.]+\\)", "");
  }

  private void install(Entry entry) {
    try {
      entry.bundle = entry.jar.install(context, ++installed);
      entries.add(entry);
    } catch (BundleException failure) {
      throw new Refusal(
          entry.jar,
          failure.getCause() instanceof IllegalArgumentException mistake
              ? "its manifest is wrong: " + mistake.getMessage()
              : reasonOf(failure));
    }
  }

  /** Installs what an entry needs, and moves it behind that. */
  private void complete(Entry entry) {
    if (completed.contains(entry)) {
      return;
    }
    completed.add(entry);
    // The runtime's first bundles need only each other, and every program waits for them.
    if (loader.hasStarted()) {
      installNeeds(entry);
    }
    entries.remove(entry);
    entries.add(entry);
  }

  private void installNeeds(Entry entry) {
    List<BundleRequirement> requirements = Requirements.of(Objects.requireNonNull(entry.bundle));
    if (entry.isPlugin()) {
      installServers(entry, requirements);
    }
    Set<String> fromJdk = new TreeSet<>();
    for (BundleRequirement requirement : requirements) {
      boolean mandatory = Requirements.isMandatory(requirement);
      boolean isPackage = Requirements.isPackage(requirement);
      if (!(mandatory
          || (entry.isPlugin() && requirement.getNamespace().startsWith("osgi.wiring.")))) {
        continue;
      }
      for (Entry other : List.copyOf(entries)) {
        if (Requirements.isMetBy(requirement, List.of(Objects.requireNonNull(other.bundle)))) {
          complete(other);
        }
      }
      if (Requirements.isMetBy(requirement, loader.visibleBundles())) {
        continue;
      }
      if (isPackage && JdkBundle.has(Requirements.nameOf(requirement))) {
        fromJdk.add(Requirements.nameOf(requirement));
      } else {
        add(Needs.providerOf(requirement, entry, loader.catalog));
      }
    }
    if (entry.isPlugin() && entry.jar.header(Constants.DYNAMICIMPORT_PACKAGE) != null) {
      // It may ask for any package at any time.
      fromJdk = JdkBundle.all();
      for (Entry other : loader.catalog.entries()) {
        if (other.isIdle() && other.isVendors() && other.jar.isLibrary()) {
          add(other);
        }
      }
    }
    loader.exportFromJdk(fromJdk);
  }

  /** Installs the bundles that start for any plugin with such imports or headers. */
  private void installServers(Entry plugin, List<BundleRequirement> requirements) {
    List<String> imports = new ArrayList<>();
    for (BundleRequirement requirement : requirements) {
      if (Requirements.isPackage(requirement)) {
        imports.add(Requirements.nameOf(requirement));
      }
    }
    for (Entry other : loader.catalog.entries()) {
      if (other.isIdle() && other.condition.isMetBy(plugin.jar, imports)) {
        add(other);
      }
    }
  }

  private void add(@Nullable Entry entry) {
    if (entry != null) {
      install(entry);
      complete(entry);
    }
  }

  /** It blames a bundle that lacks something itself, before one that only needs that bundle. */
  private void refuseUnresolved() {
    List<Entry> unresolved = new ArrayList<>();
    for (Entry entry : entries) {
      Bundle bundle = Objects.requireNonNull(entry.bundle);
      if (bundle.getState() == Bundle.INSTALLED) {
        List<Wait> missing =
            Requirements.missing(bundle, loader.visibleBundles()).stream()
                .map(requirement -> Needs.describe(requirement, loader.catalog))
                .toList();
        if (!missing.isEmpty()) {
          throw new Refusal(entry.jar, missing);
        }
        unresolved.add(entry);
      }
    }
    for (Entry entry : unresolved) {
      Bundle bundle = Objects.requireNonNull(entry.bundle);
      if (entry.jar.isFragment()) {
        throw new Refusal(entry.jar, "it is a fragment that cannot attach to its host");
      }
      if (!context.getBundle().adapt(FrameworkWiring.class).resolveBundles(List.of(bundle))) {
        try {
          bundle.start(Bundle.START_TRANSIENT); // Only this gives the resolver's reason.
        } catch (BundleException failure) {
          throw new Refusal(entry.jar, reasonOf(failure));
        }
      }
    }
  }
}
