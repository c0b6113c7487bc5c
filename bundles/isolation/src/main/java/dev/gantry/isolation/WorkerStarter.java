package dev.gantry.isolation;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.config.RuntimeSettings;
import dev.gantry.core.device.Worker;
import dev.gantry.spi.Settings;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.runtime.ServiceComponentRuntime;

/** Gives a tenant a process with a copy of one of this framework's drivers. */
@Component
public final class WorkerStarter implements Worker.Starter {
  private final BundleContext context;
  private final RuntimeSettings settings;
  private final ServiceComponentRuntime components;
  private final Set<WorkerProcess> running = ConcurrentHashMap.newKeySet();

  @Activate
  public WorkerStarter(
      BundleContext context,
      @Reference RuntimeSettings settings,
      @Reference ServiceComponentRuntime components) {
    this.context = context;
    this.settings = settings;
    this.components = components;
  }

  @Override
  public Worker start(
      long driverBundleId, String driverName, String tenantName, Runnable afterEnd) {
    try {
      Bundle driver = context.getBundle(driverBundleId);
      BundleContext driverContext = driver == null ? null : driver.getBundleContext();
      if (driver == null || driverContext == null || driverBundleId == 0) {
        throw new OffloadException(
            ErrorCode.UNSUPPORTED, "the driver is of no bundle that is running");
      }
      WorkerBundles bundles = new WorkerBundles(context, driver, components);
      WorkerFolder folder =
          new WorkerFolder(
              bundles,
              new Briefing(driverName, settingsFor(driverContext), bundles.configurations()));
      WorkerProcess worker = new WorkerProcess(folder, tenantName, running);
      worker.awaitStart(afterEnd);
      return worker;
    } catch (OffloadException failure) {
      throw failure.within("cannot start a worker with the " + driverName + " driver");
    }
  }

  @Deactivate
  void stop() {
    running.forEach(worker -> worker.end("the isolation bundle was stopped"));
  }

  /**
   * Returns the values as the driver gets them here. A worker has no Configuration Admin for them.
   */
  private Map<String, String> settingsFor(BundleContext driver) {
    Set<String> names = new TreeSet<>(settings.configuredNames());
    settings.bundles().settingsOf(driver.getBundle()).forEach(setting -> names.add(setting.name()));
    ServiceReference<Settings> reference = driver.getServiceReference(Settings.class);
    Settings seen = reference == null ? null : driver.getService(reference);
    Map<String, String> values = new TreeMap<>();
    if (seen != null) {
      try {
        names.forEach(name -> values.put(name, seen.text(name).orElse("")));
      } finally {
        driver.ungetService(reference);
      }
    }
    return values;
  }
}
