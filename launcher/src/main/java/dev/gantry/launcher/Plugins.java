package dev.gantry.launcher;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.DeviceRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.wiring.FrameworkWiring;
import org.osgi.service.component.runtime.ServiceComponentRuntime;
import org.osgi.service.component.runtime.dto.ComponentConfigurationDTO;
import org.osgi.service.component.runtime.dto.ComponentDescriptionDTO;

/**
 * Installs, updates and removes bundles while programs run. A change that fails leaves all as it
 * was.
 */
final class Plugins {
  private static final Pattern PERMANENT =
      Pattern.compile(
          "dev\\.gantry\\.(spi|image|core|openmp|abi|api|rpc|ompt)|org\\.(osgi|apache\\.felix)\\..*");
  private static final int REFRESH_SECONDS = 10;

  private final BundleContext context;
  private final BundleStorage storage;
  private final DeviceRegistry registry;
  private long installed;

  Plugins(BundleContext context, BundleStorage storage, DeviceRegistry registry) {
    this.context = context;
    this.storage = storage;
    this.registry = registry;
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
      String name = BundleJars.check(jar);
      if (PERMANENT.matcher(name).matches()) {
        throw new OffloadException(
            ErrorCode.INVALID_ARGUMENT, name + " is part of the runtime, and cannot be replaced");
      }
      synchronized (storage) {
        try (BundleStorage _ = storage.reopen(context.getBundles());
            InputStream content = Files.newInputStream(jar)) {
          Optional<Bundle> old = find(name);
          activate(context.installBundle("plugin:" + name + "/" + ++installed, content), old);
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
        uninstall(bundle);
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

  private void activate(Bundle bundle, Optional<Bundle> old) throws BundleException {
    try {
      bundle.start(Bundle.START_TRANSIENT);
      requireComponentsActive(bundle);
      registry.changes().requireSound(bundle.getBundleId());
      old.ifPresent(
          previous -> registry.changes().replace(previous.getBundleId(), bundle.getBundleId()));
    } catch (BundleException | RuntimeException failure) {
      uninstall(bundle);
      throw failure;
    }
    if (old.isPresent()) {
      uninstall(old.get());
    }
  }

  private void requireComponentsActive(Bundle bundle) {
    ServiceComponentRuntime components =
        context.getService(context.getServiceReference(ServiceComponentRuntime.class));
    Collection<ComponentDescriptionDTO> descriptions =
        components.getComponentDescriptionDTOs(bundle);
    if (descriptions.isEmpty() && bundle.getHeaders().get("Service-Component") != null) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT, "its component descriptions are missing or damaged");
    }
    for (ComponentDescriptionDTO description : descriptions) {
      for (ComponentConfigurationDTO configuration :
          components.getComponentConfigurationDTOs(description)) {
        if (configuration.state == ComponentConfigurationDTO.FAILED_ACTIVATION) {
          String cause =
              configuration
                  .failure
                  .lines()
                  .filter(line -> !line.startsWith("\t"))
                  .reduce((_, last) -> last)
                  .orElse("");
          throw new OffloadException(
              ErrorCode.UNKNOWN,
              description.name + " failed to start: " + cause.replace("Caused by: ", ""));
        }
      }
    }
  }

  /**
   * The refresh drops the last references to the bundle's class loader, unless another bundle is
   * wired to it.
   */
  private void uninstall(Bundle bundle) throws BundleException {
    bundle.uninstall();
    FrameworkWiring wiring = context.getBundle(0).adapt(FrameworkWiring.class);
    if (wiring.getRemovalPendingBundles().contains(bundle)
        && wiring.getDependencyClosure(List.of(bundle)).size() == 1) {
      CompletableFuture<Boolean> refreshed = new CompletableFuture<>();
      wiring.refreshBundles(List.of(bundle), _ -> refreshed.complete(true));
      refreshed.completeOnTimeout(false, REFRESH_SECONDS, TimeUnit.SECONDS).join();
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
                    && !PERMANENT.matcher(bundle.getSymbolicName()).matches());
  }
}
