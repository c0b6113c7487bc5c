package dev.gantry.plugins;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.device.DriverChanges;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceRegistration;
import org.osgi.framework.hooks.bundle.CollisionHook;
import org.osgi.framework.wiring.FrameworkWiring;

/**
 * Starts and ends plugins' bundles so that their drivers' devices, and what is on them, survive.
 */
public final class BundleChanges {
  private static final int REFRESH_SECONDS = 10;

  private final BundleContext context;
  private final DriverChanges drivers;

  public BundleChanges(BundleContext context, DriverChanges drivers) {
    this.context = context;
    this.drivers = drivers;
  }

  /**
   * Tells whether a bundle that came with the installation or the container is part of the runtime,
   * as opposed to a plugin. Ours say so, and the framework's are known by their makers.
   */
  public static boolean isRuntime(String symbolicName, @Nullable String category) {
    return "runtime".equals(category)
        || symbolicName.startsWith("org.osgi.")
        || symbolicName.startsWith("org.apache.felix.");
  }

  public static OffloadException irreplaceable(String symbolicName) {
    return new OffloadException(
        ErrorCode.INVALID_ARGUMENT,
        symbolicName + " is part of the runtime, and cannot be replaced");
  }

  /** Starts an installed bundle and lets it take over from another, or uninstalls it and throws. */
  private void takeOver(Bundle bundle, Bundle old) throws BundleException {
    try {
      bundle.start(Bundle.START_TRANSIENT);
      handOver(old, bundle);
    } catch (BundleException | RuntimeException failure) {
      uninstall(List.of(bundle));
      throw failure;
    }
  }

  /**
   * Updates a bundle that has to keep its identity, as one of a feature does. An update stops it,
   * so a stand-in from the same jar has the devices meanwhile, and keeps them if the way back
   * fails.
   */
  public void update(Bundle bundle, byte[] jar) throws BundleException {
    if (isRuntime(bundle.getSymbolicName(), bundle.getHeaders("").get(Constants.BUNDLE_CATEGORY))) {
      throw irreplaceable(bundle.getSymbolicName());
    }
    ServiceRegistration<CollisionHook> allowance = allowDuplicates();
    try {
      Bundle standIn =
          context.installBundle(
              "stand-in:" + bundle.getSymbolicName() + "/" + System.nanoTime(),
              new ByteArrayInputStream(jar));
      takeOver(standIn, bundle);
      bundle.update(new ByteArrayInputStream(jar));
      handOver(standIn, bundle);
      uninstall(List.of(standIn));
    } finally {
      allowance.unregister();
    }
  }

  /**
   * Installs a later version of a driver for good, which takes its devices, or uninstalls it and
   * throws.
   */
  public Bundle installBeside(Bundle old, byte[] jar) throws BundleException {
    Bundle later =
        context.installBundle(
            "upgrade:" + old.getSymbolicName() + "/" + System.nanoTime(),
            new ByteArrayInputStream(jar));
    try {
      later.start();
      new Components(context).requireNoFailure(later);
      if (!drivers.isInCharge(later.getBundleId())) {
        throw new OffloadException(
            ErrorCode.INVALID_ARGUMENT,
            "the new version has not taken over the devices; the log says why");
      }
      return later;
    } catch (BundleException | RuntimeException failure) {
      uninstall(List.of(later));
      throw failure;
    }
  }

  /**
   * Uninstalls bundles, the last one first. The refresh drops the last references to their class
   * loaders, unless another bundle is wired to them.
   */
  public void uninstall(List<Bundle> bundles) throws BundleException {
    for (Bundle bundle : bundles.reversed()) {
      bundle.uninstall();
    }
    FrameworkWiring wiring = context.getBundle(0).adapt(FrameworkWiring.class);
    List<Bundle> pending = new ArrayList<>(bundles);
    pending.retainAll(wiring.getRemovalPendingBundles());
    if (!pending.isEmpty() && bundles.containsAll(wiring.getDependencyClosure(pending))) {
      CompletableFuture<Boolean> refreshed = new CompletableFuture<>();
      wiring.refreshBundles(pending, _ -> refreshed.complete(true));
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

  private void handOver(Bundle old, Bundle successor) {
    new Components(context).requireNoFailure(successor);
    drivers.requireSound(successor.getBundleId());
    drivers.replace(old.getBundleId(), successor.getBundleId());
  }
}
