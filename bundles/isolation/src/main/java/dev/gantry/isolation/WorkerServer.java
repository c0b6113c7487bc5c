package dev.gantry.isolation;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.observe.Log;
import dev.gantry.core.observe.PluginLogs;
import dev.gantry.driver.kit.VendorLibrary;
import dev.gantry.lending.server.LentDevice;
import dev.gantry.lending.server.Server;
import dev.gantry.lending.wire.Offer;
import dev.gantry.lending.wire.ProcessEnd;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceReference;
import org.osgi.service.cm.ConfigurationAdmin;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.util.tracker.ServiceTracker;

/**
 * What a worker runs: gives its driver the container's settings, and lends that driver's devices.
 */
@Component(name = WorkerMain.SERVER)
public final class WorkerServer implements Runnable {
  private static final long DRIVER_LIMIT_MILLIS = 20_000;

  private final BundleContext context;

  @Activate
  public WorkerServer(BundleContext context) {
    this.context = context;
  }

  /** It returns only by throwing, as it does in any process but a worker. */
  @Override
  public void run() {
    String folder = context.getProperty(WorkerMain.FOLDER);
    if (folder == null) {
      throw new IllegalStateException("this process is no worker");
    }
    try {
      Briefing briefing = Briefing.read(Path.of(folder));
      VendorLibrary.statelessInBundle(WorkerServer.class, "libgantry-worker.so")
          .function("gantry_worker_prepare")
          .call(0);
      volunteerForOutOfMemory();
      offerServices(briefing.settings());
      if (!briefing.configurations().isEmpty()) {
        Admin.configure(context, briefing.configurations());
      }
      Driver driver = awaitDriver(briefing.driverName());
      Server.serveAsWorker(
          driver.devices().stream()
              .map(
                  device ->
                      new LentDevice(driver, new Offer(briefing.driverName(), "", "", device)))
              .toList(),
          new ProcessEnd(context));
    } catch (IOException | ClassNotFoundException | InterruptedException failure) {
      throw OffloadException.from(failure);
    }
  }

  private void offerServices(Map<String, String> values) {
    Settings settings = new Settings(name -> values.getOrDefault(name, System.getenv(name)));
    Log log = new Log();
    log.configure(settings);
    context.registerService(Settings.class, settings, null);
    context.registerService(dev.gantry.spi.log.Log.class, new PluginLogs(log), null);
  }

  private Driver awaitDriver(String name) throws InterruptedException {
    ServiceTracker<Driver, Driver> drivers =
        new ServiceTracker<>(context, Driver.class, null) {
          @Override
          public @Nullable Driver addingService(ServiceReference<Driver> reference) {
            Driver driver = context.getService(reference);
            Object given = reference.getProperty(Driver.NAME);
            return driver != null
                    && name.equals(given != null ? given.toString() : driver.getClass().getName())
                ? driver
                : null;
          }
        };
    drivers.open();
    Driver driver = drivers.waitForService(DRIVER_LIMIT_MILLIS);
    if (driver == null) {
      throw new OffloadException(
          ErrorCode.NOT_FOUND,
          "its bundle does not register it there; it may wait for a service that only the container has");
    }
    return driver;
  }

  /** When memory runs out, the system then kills a worker before the container. */
  private static void volunteerForOutOfMemory() {
    try {
      Files.writeString(Path.of("/proc/thread-self/oom_score_adj"), "1000");
    } catch (IOException notAllowed) {
      // The system then chooses by size.
    }
  }

  /** A class of its own, as that package is there only with a configuration. */
  private static final class Admin {
    static void configure(BundleContext context, List<Map<String, Object>> configurations)
        throws IOException {
      ConfigurationAdmin admin =
          context.getService(context.getServiceReference(ConfigurationAdmin.class));
      for (Map<String, Object> properties : configurations) {
        Object pids = Objects.requireNonNull(properties.get(Constants.SERVICE_PID));
        Object factory = properties.get(ConfigurationAdmin.SERVICE_FACTORYPID);
        Map<String, Object> own = new HashMap<>(properties);
        own.keySet().removeIf(key -> key.startsWith("component."));
        if (factory != null) {
          admin
              .createFactoryConfiguration(factory.toString(), "?")
              .update(FrameworkUtil.asDictionary(own));
          continue;
        }
        for (Object pid : pids instanceof Collection<?> several ? several : List.of(pids)) {
          admin.getConfiguration(pid.toString(), "?").update(FrameworkUtil.asDictionary(own));
        }
      }
    }
  }
}
