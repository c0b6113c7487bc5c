package dev.gantry.launcher;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.Demand;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.config.Declarations;
import dev.gantry.launcher.catalog.Catalog;
import dev.gantry.launcher.catalog.Loader;
import dev.gantry.launcher.catalog.StartCondition;
import dev.gantry.launcher.framework.BundleStorage;
import dev.gantry.launcher.framework.ClassPathConnector;
import dev.gantry.launcher.framework.ClassPathJar;
import dev.gantry.launcher.framework.JdkBundle;
import dev.gantry.spi.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.felix.framework.FrameworkFactory;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.launch.Framework;

/** A running Felix with the runtime's bundles started. */
final class Platform implements Demand {
  final Catalog catalog;
  final Loader loader;
  final Configurations configurations = new Configurations();

  private final BundleContext context;
  private final BundleStorage storage;

  /**
   * Starts the framework for a program, with jars of the class path as its bundles, and these
   * properties added to its own.
   */
  Platform(List<ClassPathJar> jars, Map<String, String> properties) {
    this(UserPlugins.catalogOfRun(jars), properties);
  }

  Platform(Catalog catalog, Map<String, String> properties) {
    this.catalog = catalog;
    try (BundleStorage folder = BundleStorage.create()) {
      storage = folder;
      context = startFramework(folder, properties);
      context.registerService(Declarations.class, catalog, null);
      loader = new Loader(context, storage, catalog, configurations.settings());
      configurations.update(loader, context);
      loader.startRuntime();
    }
    DeviceRegistry registry = service(DeviceRegistry.class, "core");
    loader.use(registry);
    configurations.reportTo(registry.log());
    registry.setDemand(this);
  }

  /** Starts the plugins that every program gets, and watches the deploy folder. */
  Platform withPlugins() {
    loader.warn();
    loader.need(StartCondition.ALWAYS);
    DeployFolder.watch(this);
    return this;
  }

  /** Lets {@code gantry plugin --pid} reach this process, unless GANTRY_CONTROL is off. */
  Platform withControl() {
    if (new Settings(System::getenv).flag("GANTRY_CONTROL", true)) {
      ControlSocket.serve(request -> new PluginRequests(this).serve(request));
    }
    return this;
  }

  @Override
  public void need(String what) {
    loader.need(what);
  }

  @Override
  public void programEnds() {
    storage.discard();
  }

  /** Reads the .cfg files again, and starts what they now ask for. */
  void reconfigure() {
    synchronized (storage) {
      configurations.update(loader, context);
      loader.catchUp();
    }
  }

  BundleContext context() {
    return context;
  }

  /** Returns a service of a type, or throws with the bundle that should have provided it. */
  <T> T service(Class<T> type, String providerName) {
    ServiceReference<T> reference = context.getServiceReference(type);
    T service = reference == null ? null : context.getServiceObjects(reference).getService();
    if (service == null) {
      throw new OffloadException(
          ErrorCode.UNINITIALIZED,
          "the installation is incomplete: the "
              + providerName
              + " bundle, or one that it needs, is missing");
    }
    return service;
  }

  private static BundleContext startFramework(BundleStorage storage, Map<String, String> more) {
    Map<String, String> configuration = new HashMap<>(more);
    configuration.put(Constants.FRAMEWORK_STORAGE, storage.path().toString());
    // A new version starts beside the old one, which goes only once the handover has worked.
    configuration.put(Constants.FRAMEWORK_BSNVERSION, Constants.FRAMEWORK_BSNVERSION_MULTIPLE);
    configuration.put(Constants.FRAMEWORK_SYSTEMPACKAGES, "");
    configuration.put(Constants.FRAMEWORK_SYSTEMPACKAGES_EXTRA, JdkBundle.FOR_COMPONENTS);
    configuration.put("felix.cache.locking", "false");
    configuration.put("felix.service.urlhandlers", "false");
    configuration.put("felix.resolver.parallelism", "1");
    configuration.put("felix.log.level", "0");
    configuration.put("felix.cm.pm", "memory");
    configuration.put("felix.cm.loglevel", "0");
    configuration.put("ds.log.enabled", "false");
    // Nothing here reads the count, whose timer would wake a thread in the middle of the program.
    configuration.put("ds.service.changecount.timeout", Integer.toString(Integer.MAX_VALUE));
    try {
      Framework framework =
          new FrameworkFactory().newFramework(configuration, new ClassPathConnector());
      framework.start();
      return framework.getBundleContext();
    } catch (BundleException failure) {
      throw new OffloadException(
          ErrorCode.UNINITIALIZED, "cannot start the framework: " + failure.getMessage(), failure);
    }
  }
}
