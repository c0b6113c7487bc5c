package dev.gantry.launcher.catalog;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.device.DriverChanges;
import dev.gantry.launcher.framework.BundleStorage;
import dev.gantry.plugins.Components;
import dev.gantry.plugins.Outgoing;
import dev.gantry.plugins.Wait;
import dev.gantry.spi.Driver;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.namespace.HostNamespace;
import org.osgi.framework.wiring.BundleWire;
import org.osgi.framework.wiring.BundleWiring;

/**
 * Installs, updates and removes plugins while the program runs, all or none of them.
 *
 * <p>The new bundles start beside the old ones, which they cannot see. A plugin that uses an old
 * one gets a second bundle too, so nothing that runs is ever wired anew. Only when all have started
 * do the new drivers take over the devices, and the old bundles go.
 */
public final class SetChange {
  private final Loader loader;
  private final Catalog catalog;
  private final List<KnownJar> arriving;
  private final List<String> removals;

  /** The entries that are replaced or removed, and after them those that use these. */
  private final List<Entry> old = new ArrayList<>();

  /** By each of those that only use another, what its components were waiting for. */
  private final Map<KnownJar, List<Wait>> earlierWaits = new HashMap<>();

  private SetChange(Loader loader, List<KnownJar> arriving, List<String> removals) {
    this.loader = loader;
    this.arriving = arriving;
    this.removals = removals;
    catalog = loader.catalog;
  }

  /**
   * Makes the change. A jar replaces the plugin of its name.
   *
   * @throws Refusal with all as it was
   */
  public static void make(Loader loader, List<KnownJar> arriving, List<String> removals) {
    synchronized (loader.storage) {
      try (BundleStorage _ = loader.storage.reopen(loader.context.getBundles())) {
        new SetChange(loader, arriving, removals).make();
      }
    }
  }

  /**
   * Lists a refused jar, so that it starts once a later change brings what it lacks. Returns false
   * if a working plugin has its name.
   */
  public static boolean keepWaiting(Loader loader, KnownJar jar, Refusal refusal) {
    synchronized (loader.storage) {
      Entry present = loader.catalog.plugin(jar.symbolicName());
      if (present != null && present.refusal == null) {
        return false;
      }
      Entry entry = new Entry(jar, jar.source());
      entry.refusal = refusal;
      entry.warnedOf = true;
      loader.catalog.replace(present, entry);
      return true;
    }
  }

  private void make() {
    List<Entry> before = List.copyOf(catalog.withSpares());
    List<Entry> loadedBefore = before.stream().filter(entry -> entry.bundle != null).toList();
    findLeaving();
    Needs.requireStillMet(
        old, before.stream().filter(entry -> !old.contains(entry)).toList(), arriving);
    List<Entry> fresh = new ArrayList<>();
    for (String name : removals) {
      catalog.replace(catalog.plugin(name), null);
    }
    for (KnownJar jar : arriving) {
      fresh.add(new Entry(jar, jar.source()));
      catalog.replace(catalog.plugin(jar.symbolicName()), fresh.getLast());
    }
    renewUsers(loadedBefore, fresh);
    old.stream().map(entry -> entry.bundle).filter(Objects::nonNull).forEach(loader.outgoing::add);
    Batch batch = new Batch(loader);
    try (Outgoing _ = new Outgoing(loader.context, Set.copyOf(loader.outgoing))) {
      batch.prepare(fresh);
      start(batch.entries());
      handOver(batch.entries());
    } catch (RuntimeException | LinkageError failure) {
      undo(batch, before, loadedBefore);
      throw failure;
    } finally {
      loader.outgoing.clear();
    }
    loader.unload(old);
    catalog.ousted.removeIf(
        entry -> old.stream().anyMatch(gone -> gone.name().equals(entry.name())));
    retryWaiting();
    loader.warnOfWaiting(batch.entries());
  }

  private void findLeaving() {
    for (String name : removals) {
      Entry entry = catalog.plugin(name);
      if (entry == null) {
        throw new OffloadException(ErrorCode.NOT_FOUND, "no plugin is called " + name);
      }
      old.add(entry);
    }
    for (KnownJar jar : arriving) {
      Entry entry = catalog.plugin(jar.symbolicName());
      if (entry != null) {
        old.add(entry);
      }
    }
  }

  private void renewUsers(List<Entry> loaded, List<Entry> fresh) {
    for (boolean found = true; found; ) {
      found = false;
      for (Entry entry : loaded) {
        if (!old.contains(entry) && !entry.jar.isOnClassPath() && isAffected(entry)) {
          found = true;
          old.add(entry);
          earlierWaits.put(entry.jar, new Components(loader.context).waits(bundleOf(entry)));
          fresh.add(entry.again());
          catalog.replace(entry, fresh.getLast());
        }
      }
    }
  }

  private boolean isAffected(Entry entry) {
    Bundle bundle = bundleOf(entry);
    List<Bundle> used = new ArrayList<>();
    BundleWiring wiring = bundle.adapt(BundleWiring.class);
    for (BundleWire wire : wiring.getRequiredWires(null)) {
      used.add(wire.getProvider().getBundle());
    }
    for (BundleWire wire : wiring.getProvidedWires(HostNamespace.HOST_NAMESPACE)) {
      used.add(wire.getRequirer().getBundle());
    }
    servicesOf(bundle.getServicesInUse()).forEach(service -> used.add(service.getBundle()));
    return old.stream().anyMatch(other -> other.bundle != null && used.contains(other.bundle))
        || arriving.stream().anyMatch(jar -> hostOf(jar).equals(entry.name()));
  }

  private void start(List<Entry> entries) {
    try {
      entries.forEach(loader::start);
      entries.forEach(this::requireWorking);
    } catch (Refusal refusal) {
      throw refusal.afterStart();
    }
  }

  private void requireWorking(Entry entry) {
    if (!entry.isVendors()) {
      return;
    }
    Components components = new Components(loader.context);
    components.tryUnused(bundleOf(entry));
    loader.requireSound(entry);
    try {
      loader.registry().changes().requireSound(bundleOf(entry).getBundleId());
    } catch (OffloadException failure) {
      throw new Refusal(entry.jar, failure.getMessage());
    }
    List<Wait> earlier = earlierWaits.get(entry.jar);
    if (earlier == null) {
      return;
    }
    List<Wait> waits = components.waits(bundleOf(entry));
    if (!earlier.containsAll(waits)) {
      throw new Refusal(
          changedJarOf(old.getFirst()), entry.name() + " needs " + Refusal.listOf(waits));
    }
  }

  private void handOver(List<Entry> successors) {
    DriverChanges drivers = loader.registry().changes();
    try {
      drivers.replace(
          loader.outgoing.stream().map(Bundle::getBundleId).toList(),
          successors.stream().map(entry -> bundleOf(entry).getBundleId()).toList());
    } catch (OffloadException failure) {
      Entry driver =
          old.stream()
              .filter(entry -> !earlierWaits.containsKey(entry.jar) && hasDriver(entry))
              .findFirst()
              .orElse(old.getFirst());
      throw new Refusal(changedJarOf(driver), failure.getMessage());
    }
  }

  /** What the change has taken from the class path is no part of it, and stays. */
  private void undo(Batch batch, List<Entry> before, List<Entry> loadedBefore) {
    loader.unload(
        catalog.entries().stream()
            .filter(entry -> !loadedBefore.contains(entry))
            .filter(
                entry ->
                    !entry.jar.isOnClassPath()
                        || (batch.entries().contains(entry)
                            && bundleOf(entry).getState() != Bundle.ACTIVE))
            .toList());
    catalog.restore(before);
    loader.catchUp();
  }

  private void retryWaiting() {
    for (Entry entry : catalog.entries()) {
      if (entry.refusal != null && !entry.refusal.waits().isEmpty()) {
        entry.refusal = null;
      }
    }
    loader.catchUp();
  }

  /** Returns the jar by which the user knows the change of an entry. */
  private KnownJar changedJarOf(Entry entry) {
    return arriving.stream()
        .filter(jar -> jar.symbolicName().equals(entry.name()))
        .findAny()
        .orElse(entry.jar);
  }

  private static boolean hasDriver(Entry entry) {
    return entry.bundle != null
        && servicesOf(entry.bundle.getRegisteredServices())
            .map(service -> List.of((String[]) service.getProperty(Constants.OBJECTCLASS)))
            .anyMatch(types -> types.contains(Driver.class.getName()));
  }

  private static Stream<ServiceReference<?>> servicesOf(ServiceReference<?> @Nullable [] services) {
    return services == null ? Stream.of() : Stream.of(services);
  }

  private static String hostOf(KnownJar jar) {
    return Objects.requireNonNullElse(jar.header(Constants.FRAGMENT_HOST), "")
        .split(";", -1)[0]
        .strip();
  }

  private static Bundle bundleOf(Entry entry) {
    return Objects.requireNonNull(entry.bundle);
  }
}
