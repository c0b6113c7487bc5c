package dev.gantry.container;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.concurrent.Deadline;
import dev.gantry.core.tenant.Tenant;
import java.time.Duration;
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
  private static final Duration LIMIT = Duration.ofSeconds(15);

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
      Thread.ofPlatform().name("gantry-shutdown").daemon().start(() -> watch(event.getBundle()));
    }
  }

  /** It goes on when this bundle has stopped, as the shutdown may get stuck later. */
  private void watch(Bundle framework) {
    for (Deadline limit = Deadline.after(LIMIT);
        framework.getState() == Bundle.STOPPING;
        LockSupport.parkNanos(LOOK.toNanos())) {
      for (Tenant tenant : limit.hasPassed() ? registry.tenants().all() : List.<Tenant>of()) {
        if (!tenant.isIsolated()
            && tenant.isOverdue()
            && tenant.isBeingStopped()
            && registry.staysInUse(LOOK)) {
          halt(tenant);
        }
      }
    }
  }

  /** An exit would wait for Karaf's shutdown hook, and so for the same kernel. */
  private void halt(Tenant tenant) {
    registry
        .log()
        .error(
            new OffloadException(
                ErrorCode.BACKEND_FAILURE,
                tenant.name()
                    + " cannot stop, as a kernel does not end; the process ends without waiting for it"));
    Runtime.getRuntime().halt(1);
  }
}
