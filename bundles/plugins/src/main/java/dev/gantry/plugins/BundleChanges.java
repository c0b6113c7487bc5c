package dev.gantry.plugins;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.device.DriverChanges;
import java.io.ByteArrayInputStream;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.ServiceRegistration;
import org.osgi.framework.hooks.bundle.CollisionHook;
import org.osgi.framework.wiring.FrameworkWiring;
import org.osgi.service.component.runtime.ServiceComponentRuntime;
import org.osgi.service.component.runtime.dto.ComponentConfigurationDTO;
import org.osgi.service.component.runtime.dto.ComponentDescriptionDTO;

/**
 * Starts and ends plugins' bundles so that their drivers' devices, and what is on them, survive.
 */
public final class BundleChanges {
  private static final Pattern PERMANENT =
      Pattern.compile(
          "dev\\.gantry\\.(spi|image|core|openmp|abi|api|api\\.service|plugins|driver\\.kit|mpi|rpc|ompt|container|console|jdk)|org\\.(osgi|apache\\.felix)\\..*");
  private static final int REFRESH_SECONDS = 10;

  private final BundleContext context;
  private final DriverChanges drivers;

  public BundleChanges(BundleContext context, DriverChanges drivers) {
    this.context = context;
    this.drivers = drivers;
  }

  /** Tells whether a bundle is part of the runtime, as opposed to a plugin. */
  public static boolean isPermanent(String symbolicName) {
    return PERMANENT.matcher(symbolicName).matches();
  }

  public static void requirePlugin(String symbolicName) {
    if (isPermanent(symbolicName)) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT,
          symbolicName + " is part of the runtime, and cannot be replaced");
    }
  }

  /** Starts an installed bundle and lets it take over from another, or uninstalls it and throws. */
  public void takeOver(Bundle bundle, @Nullable Bundle old) throws BundleException {
    try {
      bundle.start(Bundle.START_TRANSIENT);
      handOver(old, bundle);
    } catch (BundleException | RuntimeException failure) {
      uninstall(bundle);
      throw failure;
    }
  }

  /**
   * Updates a bundle that has to keep its identity, as one of a feature does. An update stops it,
   * so a stand-in from the same jar has the devices meanwhile, and keeps them if the way back
   * fails.
   */
  public void update(Bundle bundle, byte[] jar) throws BundleException {
    requirePlugin(bundle.getSymbolicName());
    ServiceRegistration<CollisionHook> allowance = allowDuplicates();
    try {
      Bundle standIn =
          context.installBundle(
              "stand-in:" + bundle.getSymbolicName() + "/" + System.nanoTime(),
              new ByteArrayInputStream(jar));
      takeOver(standIn, bundle);
      bundle.update(new ByteArrayInputStream(jar));
      handOver(standIn, bundle);
      uninstall(standIn);
    } finally {
      allowance.unregister();
    }
  }

  /**
   * The refresh drops the last references to the bundle's class loader, unless another bundle is
   * wired to it.
   */
  public void uninstall(Bundle bundle) throws BundleException {
    bundle.uninstall();
    FrameworkWiring wiring = context.getBundle(0).adapt(FrameworkWiring.class);
    if (wiring.getRemovalPendingBundles().contains(bundle)
        && wiring.getDependencyClosure(List.of(bundle)).size() == 1) {
      CompletableFuture<Boolean> refreshed = new CompletableFuture<>();
      wiring.refreshBundles(List.of(bundle), _ -> refreshed.complete(true));
      refreshed.completeOnTimeout(false, REFRESH_SECONDS, TimeUnit.SECONDS).join();
    }
  }

  /** Lets this thread alone give two bundles one name and version. */
  private ServiceRegistration<CollisionHook> allowDuplicates() {
    Thread installer = Thread.currentThread();
    return context.registerService(
        CollisionHook.class,
        (_, _, collisions) -> collisions.removeIf(_ -> Thread.currentThread().equals(installer)),
        null);
  }

  private void handOver(@Nullable Bundle old, Bundle successor) {
    requireComponentsActive(successor);
    drivers.requireSound(successor.getBundleId());
    if (old != null) {
      drivers.replace(old.getBundleId(), successor.getBundleId());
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
}
