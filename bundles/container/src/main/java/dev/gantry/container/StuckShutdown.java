package dev.gantry.container;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.concurrent.Deadline;
import dev.gantry.core.tenant.Tenant;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.SynchronousBundleListener;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/**
 * Ends a Karaf whose shutdown waits for a kernel in its own process, which nothing else can end.
 * Any other framework may be part of a program that goes on, and is left alone.
 */
@Component(
    service = {},
    immediate = true)
public final class StuckShutdown implements SynchronousBundleListener {
  /** How long no bundle may stop while a device stays in use. */
  private static final Duration LIMIT = Duration.ofSeconds(30);

  private static final Duration LOOK = Duration.ofSeconds(1);

  private final DeviceRegistry registry;

  @Activate
  public StuckShutdown(@Reference DeviceRegistry registry) {
    this.registry = registry;
  }

  @Activate
  void start(BundleContext context) {
    if (context.getProperty("karaf.home") != null) {
      context.addBundleListener(this);
    }
  }

  @Deactivate
  void stop(BundleContext context) {
    context.removeBundleListener(this);
  }

  @Override
  public void bundleChanged(BundleEvent event) {
    if (event.getType() == BundleEvent.STOPPING && event.getBundle().getBundleId() == 0) {
      BundleContext framework = event.getBundle().getBundleContext();
      Thread.ofPlatform().name("gantry-shutdown").daemon().start(() -> watch(framework));
    }
  }

  /**
   * It goes on when this bundle has stopped, as the shutdown may get stuck later. Which bundle is
   * stopping tells nothing: the stop of any whose service a tenant uses can wait for that tenant.
   */
  private void watch(BundleContext framework) {
    long running = Long.MAX_VALUE;
    Deadline limit = Deadline.after(LIMIT);
    try {
      while (framework.getBundle().getState() == Bundle.STOPPING) {
        long before = running;
        running = countRunning(framework);
        if (running < before || !registry.staysInUse(LOOK)) {
          limit = Deadline.after(LIMIT);
          LockSupport.parkNanos(LOOK.toNanos());
        } else if (limit.hasPassed()) {
          haltForTenants();
        }
      }
    } catch (IllegalStateException stopped) {
      // The framework's context is void once it has stopped.
    }
  }

  private static long countRunning(BundleContext framework) {
    return Arrays.stream(framework.getBundles())
        .filter(bundle -> bundle.getState() == Bundle.ACTIVE)
        .count();
  }

  /** An exit would wait for Karaf's shutdown hook, and so for the same kernel. */
  private void haltForTenants() {
    List<String> names =
        registry.tenants().all().stream()
            .filter(tenant -> !tenant.isIsolated() && tenant.isOverdue())
            .map(Tenant::name)
            .toList();
    if (!names.isEmpty()) {
      registry
          .log()
          .error(
              new OffloadException(
                  ErrorCode.BACKEND_FAILURE,
                  "the shutdown is stuck and a kernel does not end, so the process ends now; not stopped: "
                      + String.join(", ", names)));
      Runtime.getRuntime().halt(1);
    }
  }
}
