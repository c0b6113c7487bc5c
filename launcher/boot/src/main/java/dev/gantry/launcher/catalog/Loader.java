package dev.gantry.launcher.catalog;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.launcher.framework.BundleStorage;
import dev.gantry.launcher.framework.ClassPathJar;
import dev.gantry.launcher.framework.JdkBundle;
import dev.gantry.plugins.BundleChanges;
import dev.gantry.plugins.Components;
import dev.gantry.plugins.Wait;
import dev.gantry.spi.Settings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;

/**
 * Starts the catalog's bundles as they are asked for. A plugin that cannot start is left out with
 * its set, and the user is told once.
 */
public final class Loader {
  final BundleContext context;
  final Catalog catalog;

  /** Its monitor is held while bundles are installed, started and removed. */
  final BundleStorage storage;

  /** The bundles that a change under way is replacing. */
  final Set<Bundle> outgoing = new HashSet<>();

  private final Settings settings;
  private final Set<String> demands = new HashSet<>();
  private final Set<String> metDemands = ConcurrentHashMap.newKeySet();
  private final Set<String> jdkExports = new HashSet<>();
  private @Nullable DeviceRegistry registry;
  private boolean warns;

  public Loader(BundleContext context, BundleStorage storage, Catalog catalog, Settings settings) {
    this.context = context;
    this.storage = storage;
    this.catalog = catalog;
    this.settings = settings;
  }

  /** Starts Gantry's own bundles that every program needs. */
  public void startRuntime() {
    load(entry -> entry.isOurs() && entry.condition.isAlways());
  }

  /** Starts one of the framework's own bundles from the class path, unless it has started. */
  public void startSpare(ClassPathJar jar) {
    synchronized (storage) {
      Entry wanted = catalog.include(jar);
      load(wanted::equals);
    }
  }

  /** Takes core, once that has started. */
  public void use(DeviceRegistry core) {
    registry = core;
  }

  /** From now on it warns of plugins that do not work. */
  public void warn() {
    warns = true;
    for (Refusal refusal : catalog.unreadable()) {
      report(refusal);
    }
  }

  /** Starts the bundles whose condition a demand meets. */
  public void need(String demand) {
    if (!metDemands.contains(demand)) {
      synchronized (storage) {
        demands.add(demand);
        catchUp();
        metDemands.add(demand);
      }
    }
  }

  /** Starts the bundles whose condition has come to be met, as by a new setting. */
  public void catchUp() {
    load(entry -> entry.condition.isMet(demands, settings));
  }

  /** Starts every plugin of the user's, to see whether it works. */
  public void startAllPlugins() {
    load(Entry::isVendors);
  }

  /** Tells the user of a plugin that was refused while nobody was waiting for the answer. */
  public void report(Refusal refusal) {
    if (!warns) {
      return;
    }
    KnownJar jar = refusal.jar();
    if (jar != null && !refusal.waits().isEmpty()) {
      warnOfWaits(jar, refusal.waits());
    } else {
      registry().log().error(failureToStart(refusal));
    }
  }

  DeviceRegistry registry() {
    return Objects.requireNonNull(registry);
  }

  boolean hasStarted() {
    return registry != null;
  }

  List<Bundle> visibleBundles() {
    List<Bundle> bundles = new ArrayList<>(List.of(context.getBundles()));
    bundles.removeAll(outgoing);
    return bundles;
  }

  void exportFromJdk(Set<String> packages) {
    packages.removeAll(jdkExports);
    if (jdkExports.addAll(packages)) {
      try {
        context.installBundle(JdkBundle.locationOf(packages));
      } catch (BundleException failure) {
        throw new OffloadException(
            ErrorCode.UNINITIALIZED, "cannot export the JDK's " + packages, failure);
      }
    }
  }

  /** Starts an installed bundle, or throws. A library of ours is of use once it is resolved. */
  void start(Entry entry) {
    KnownJar jar = entry.jar;
    Bundle bundle = Objects.requireNonNull(entry.bundle);
    if (jar.isFragment() || (jar.isRuntime() && jar.isLibrary())) {
      return;
    }
    if (!jar.isOnClassPath() && jar.header(Constants.BUNDLE_NATIVECODE) != null) {
      storage.keep();
    }
    if (!jar.isOnClassPath() && jar.header(Constants.BUNDLE_CLASSPATH) != null) {
      bundle.getResource("."); // Felix then unpacks the jars inside it, while it has its folder.
    }
    if (entry.spare && !jar.isOnClassPath()) {
      Spares.silence();
    }
    try {
      bundle.start(Bundle.START_TRANSIENT);
    } catch (BundleException failure) {
      throw new Refusal(jar, Batch.reasonOf(failure));
    }
  }

  /** Throws if a started plugin of the user's has a part that has failed. */
  void requireSound(Entry entry) {
    if (entry.isVendors()) {
      Optional<String> failure =
          new Components(context).failure(Objects.requireNonNull(entry.bundle));
      if (failure.isPresent()) {
        throw new Refusal(entry.jar, failure.get());
      }
    }
  }

  /** Uninstalls the bundles of those entries that have one. */
  void unload(List<Entry> entries) {
    List<Bundle> bundles = new ArrayList<>();
    for (Entry entry : entries) {
      if (entry.bundle != null) {
        bundles.add(entry.bundle);
        entry.bundle = null;
      }
    }
    try {
      new BundleChanges(context, registry().changes()).uninstall(bundles);
    } catch (BundleException failure) {
      throw OffloadException.from(failure);
    }
  }

  /** Warns of each started plugin whose components wait, unless it has before. */
  void warnOfWaiting(List<Entry> entries) {
    for (Entry entry : entries) {
      Bundle bundle = entry.bundle;
      if (warns && bundle != null && entry.isVendors() && !entry.warnedOf) {
        List<Wait> waits = new Components(context).waits(bundle);
        if (!waits.isEmpty()) {
          entry.warnedOf = true;
          warnOfWaits(entry.jar, waits);
        }
      }
    }
  }

  private void warnOfWaits(KnownJar jar, List<Wait> waits) {
    registry()
        .log()
        .warning("the plugin " + jar.symbolicName() + " is waiting for " + Refusal.listOf(waits));
  }

  private void load(Predicate<Entry> chosen) {
    synchronized (storage) {
      List<Entry> started = new ArrayList<>();
      for (List<Entry> wanted = idle(chosen); !wanted.isEmpty(); wanted = idle(chosen)) {
        try (BundleStorage _ = storage.reopen(context.getBundles())) {
          loadTogether(wanted, started);
        }
      }
      warnOfWaiting(started);
    }
  }

  private List<Entry> idle(Predicate<Entry> chosen) {
    List<Entry> idle = new ArrayList<>();
    for (Entry entry : catalog.entries()) {
      if (entry.isIdle() && chosen.test(entry)) {
        idle.add(entry);
      }
    }
    return idle;
  }

  /** Each call starts all of them, or rules out at least one. */
  private void loadTogether(List<Entry> wanted, List<Entry> started) {
    Batch batch = new Batch(this);
    try {
      batch.prepare(wanted);
    } catch (Refusal refusal) {
      requireDispensable(refusal);
      unload(batch.entries());
      ruleOut(refusal);
      return;
    }
    List<Refusal> refusals = new ArrayList<>();
    for (Entry entry : batch.entries()) {
      try {
        start(entry);
        started.add(entry);
      } catch (Refusal refusal) {
        requireDispensable(refusal);
        refusals.add(refusal);
      }
    }
    for (Entry entry : batch.entries()) {
      try {
        if (started.contains(entry)) {
          requireSound(entry);
        }
      } catch (Refusal refusal) {
        refusals.add(refusal);
      }
    }
    for (Refusal refusal : refusals) {
      ruleOut(refusal);
    }
  }

  /** A bundle of Gantry's own that cannot start ends the program. */
  private void requireDispensable(Refusal refusal) {
    for (Entry entry : catalog.entries()) {
      if (entry.jar.equals(refusal.jar()) && (!hasStarted() || (entry.isOurs() && !entry.spare))) {
        throw failureToStart(refusal);
      }
    }
  }

  /** Leaves out the set of the plugin that is to blame, and brings back what that had displaced. */
  private void ruleOut(Refusal refusal) {
    for (Entry culprit : catalog.entries()) {
      if (culprit.jar.equals(refusal.jar()) && culprit.refusal == null) {
        List<Entry> set =
            catalog.entries().stream().filter(entry -> entry.set.equals(culprit.set)).toList();
        unload(set);
        for (Entry member : set) {
          member.refusal = refusal;
          if (member.displaced != null) {
            catalog.replace(member, member.displaced);
            catalog.ousted.add(member);
          }
        }
        if (!culprit.warnedOf) {
          culprit.warnedOf = warns;
          report(refusal);
        }
      }
    }
  }

  private static OffloadException failureToStart(Refusal refusal) {
    return new OffloadException(
        ErrorCode.UNINITIALIZED, "cannot start " + refusal.subject() + ": " + refusal.reason());
  }
}
