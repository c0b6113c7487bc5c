package dev.gantry.launcher;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.plugins.BundleChanges;
import dev.gantry.plugins.BundleJar;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;

/**
 * Installs, updates and removes bundles while programs run. A change that fails leaves all as it
 * was.
 */
final class Plugins {
  private final BundleContext context;
  private final BundleStorage storage;
  private final DeviceRegistry registry;
  private final BundleChanges changes;
  private long installed;

  Plugins(BundleContext context, BundleStorage storage, DeviceRegistry registry) {
    this.context = context;
    this.storage = storage;
    this.registry = registry;
    changes = new BundleChanges(context, registry.changes());
  }

  /** Returns a line for each plugin. */
  String list() {
    return all()
        .map(bundle -> bundle.getSymbolicName() + " " + bundle.getVersion() + "\n")
        .sorted()
        .collect(Collectors.joining());
  }

  boolean has(String name) {
    return find(name).isPresent();
  }

  /**
   * Starts a bundle, which takes over from the one with its symbolic name if there is one. Returns
   * that name.
   */
  String install(Path jar) {
    try {
      String name = BundleJar.check(jar);
      BundleChanges.requirePlugin(name);
      synchronized (storage) {
        try (BundleStorage _ = storage.reopen(context.getBundles());
            InputStream content = Files.newInputStream(jar)) {
          Bundle old = find(name).orElse(null);
          changes.takeOver(
              context.installBundle("plugin:" + name + "/" + ++installed, content), old);
          if (old != null) {
            changes.uninstall(old);
          }
        }
      }
      return name;
    } catch (BundleException failure) {
      throw Platform.failure(jar.toString(), failure);
    } catch (IOException | RuntimeException failure) {
      throw OffloadException.from(failure).within("cannot install " + jar);
    }
  }

  void remove(String name) {
    synchronized (storage) {
      Bundle bundle =
          find(name)
              .orElseThrow(
                  () -> new OffloadException(ErrorCode.NOT_FOUND, "no plugin is called " + name));
      try (BundleStorage _ = storage.reopen(context.getBundles())) {
        registry.changes().remove(bundle.getBundleId());
        changes.uninstall(bundle);
      } catch (BundleException | OffloadException failure) {
        throw OffloadException.from(failure).within("cannot remove " + name);
      }
    }
  }

  /** Runs a change that nobody is waiting for, and writes its failure to the log. */
  void reporting(Runnable change) {
    try {
      change.run();
    } catch (OffloadException failure) {
      registry.log().error(failure);
    }
  }

  private Optional<Bundle> find(String name) {
    return all().filter(bundle -> bundle.getSymbolicName().equals(name)).findAny();
  }

  private Stream<Bundle> all() {
    return Stream.of(context.getBundles())
        .filter(
            bundle ->
                bundle.getSymbolicName() != null
                    && !BundleChanges.isPermanent(bundle.getSymbolicName()));
  }
}
