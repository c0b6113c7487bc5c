package dev.gantry.console;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.observe.LongWork;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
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

  private final DeviceRegistry registry;

  /** Counted down when the shutdown has got as far as this bundle. */
  private final CountDownLatch passed = new CountDownLatch(1);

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
    passed.countDown();
  }

  @Override
  public void bundleChanged(BundleEvent event) {
    if (event.getType() == BundleEvent.STOPPING && event.getBundle().getBundleId() == 0) {
      Thread.ofPlatform().name("gantry-shutdown").daemon().start(this::watch);
    }
  }

  private void watch() {
    try {
      while (!passed.await(LIMIT.toSeconds(), TimeUnit.SECONDS)) {
        registry.tenants().lastingWork().stream()
            .filter(this::holdsUpItsBundle)
            .findAny()
            .ifPresent(this::halt);
      }
    } catch (InterruptedException notWanted) {
      // The shutdown takes its course.
    }
  }

  private boolean holdsUpItsBundle(LongWork work) {
    return registry.tenants().all().stream()
        .anyMatch(tenant -> tenant.name().equals(work.owner()) && tenant.isStopping());
  }

  /** An exit would wait for Karaf's shutdown hook, and so for the same kernel. */
  private void halt(LongWork work) {
    registry
        .log()
        .error(
            new OffloadException(
                ErrorCode.BACKEND_FAILURE,
                work.owner()
                    + " cannot stop, as "
                    + work.what()
                    + " does not end; the process ends without waiting for it"));
    Runtime.getRuntime().halt(1);
  }
}
