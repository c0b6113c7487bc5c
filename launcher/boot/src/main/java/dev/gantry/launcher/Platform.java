package dev.gantry.launcher;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.Demand;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.config.Declarations;
import dev.gantry.spi.Settings;
import java.io.File;
import java.util.Dictionary;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.felix.framework.FrameworkFactory;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.launch.Framework;
import org.osgi.framework.wiring.FrameworkWiring;

/** A running Felix with Gantry's bundles started. */
final class Platform implements Demand {
  private final BundleContext context;
  private final BundleStorage storage;

  /** Guarded by itself, which is held while its bundles start. */
  private final StartPlan plan;

  private @Nullable Plugins plugins;
  private boolean exportsJdk;

  /**
   * Starts the framework, with jars of the class path as its bundles, and these properties added to
   * its own.
   */
  Platform(List<File> jars, Map<String, String> properties) {
    plan = new StartPlan(jars);
    Map<File, Bundle> first;
    try (BundleStorage folder = BundleStorage.create()) {
      storage = folder;
      Map<String, String> configuration = new HashMap<>(properties);
      configuration.put(Constants.FRAMEWORK_STORAGE, storage.path().toString());
      // A new version starts beside the old one, which goes only once the handover has worked.
      configuration.put(Constants.FRAMEWORK_BSNVERSION, Constants.FRAMEWORK_BSNVERSION_MULTIPLE);
      configuration.put(Constants.FRAMEWORK_SYSTEMPACKAGES, "");
      configuration.put(Constants.FRAMEWORK_SYSTEMPACKAGES_EXTRA, JdkBundle.FOR_COMPONENTS);
      configuration.put("felix.cache.locking", "false");
      configuration.put("felix.service.urlhandlers", "false");
      configuration.put("felix.resolver.parallelism", "1");
      configuration.put("felix.log.level", "0");
      configuration.put("ds.log.enabled", "false");
      // Nothing here reads the count, whose timer would wake a thread in the middle of the program.
      configuration.put("ds.service.changecount.timeout", Integer.toString(Integer.MAX_VALUE));
      DeployFolder.configure(configuration);
      Framework framework =
          new FrameworkFactory().newFramework(configuration, new ClassPathConnector());
      framework.start();
      context = framework.getBundleContext();
      context.registerService(Declarations.class, () -> JarDeclaration.of(jars), null);
      first = install(plan.first());
    } catch (BundleException failure) {
      throw failure("the framework", failure);
    }
    if (plan.needsEverything()) {
      first.putAll(installFor(StartPlan.EVERYTHING));
    }
    start(first);
    service(DeviceRegistry.class, "core").setDemand(this);
  }

  /**
   * Adds the user's plugins, those of GANTRY_BUNDLES and the deploy folder. A bad one is reported
   * and left out.
   */
  Platform withPlugins() {
    List<File> jars = BundleJars.in(UserPlugins.folder());
    for (String path :
        Objects.requireNonNullElse(System.getenv("GANTRY_BUNDLES"), "").split(":", -1)) {
      if (!path.isBlank()) {
        jars.add(new File(path.strip()));
      }
    }
    for (File jar : jars) {
      plugins().reporting(() -> plugins().install(jar.toPath()));
    }
    DeployFolder.watch(this);
    return this;
  }

  /** Lets {@code gantry plugin --pid} reach this process, unless GANTRY_CONTROL is off. */
  Platform withControl() {
    if (new Settings(System::getenv).flag("GANTRY_CONTROL", true)) {
      ControlSocket.serve(request -> PluginCommand.run(plugins(), request));
    }
    return this;
  }

  @Override
  public void need(String what) {
    synchronized (plan) {
      start(installFor(what));
    }
  }

  @Override
  public void programEnds() {
    synchronized (storage) {
      // Whoever had the folder has removed it.
    }
  }

  /** A plugin may use or replace any bundle, so all of them start. */
  synchronized Plugins plugins() {
    if (plugins == null) {
      need(StartPlan.EVERYTHING);
      plugins = new Plugins(context, storage, service(DeviceRegistry.class, "core"));
    }
    return plugins;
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

  /** Installs more jars of the class path while the platform runs; the bundles are not started. */
  Bundle addFromClassPath(File jar) throws BundleException {
    synchronized (storage) {
      try (BundleStorage _ = storage.reopen(context.getBundles())) {
        return context.installBundle(ClassPathConnector.locationOf(jar));
      }
    }
  }

  private Map<File, Bundle> installFor(String demand) {
    List<File> jars = plan.take(demand);
    boolean withJdk = demand.equals(StartPlan.EVERYTHING) && !exportsJdk;
    if (jars.isEmpty() && !withJdk) {
      return Map.of();
    }
    synchronized (storage) {
      try (BundleStorage _ = storage.reopen(context.getBundles())) {
        if (withJdk) {
          context.installBundle(JdkBundle.LOCATION);
          exportsJdk = true;
        }
        return install(jars);
      } catch (BundleException failure) {
        throw failure("the JDK's bundle", failure);
      }
    }
  }

  private Map<File, Bundle> install(List<File> jars) {
    Map<File, Bundle> bundles = new LinkedHashMap<>();
    for (File jar : jars) {
      try {
        bundles.put(jar, context.installBundle(ClassPathConnector.locationOf(jar)));
      } catch (BundleException failure) {
        throw failure(jar.toString(), failure);
      }
    }
    return bundles;
  }

  private void start(Map<File, Bundle> bundles) {
    if (bundles.isEmpty()) {
      return;
    }
    // Together they resolve sooner. One that cannot says why when it is started.
    context.getBundle().adapt(FrameworkWiring.class).resolveBundles(null);
    for (Map.Entry<File, Bundle> bundle : bundles.entrySet()) {
      try {
        if (hasWorkOrIsUnresolved(bundle.getValue())) {
          bundle.getValue().start(Bundle.START_TRANSIENT);
        }
      } catch (BundleException failure) {
        throw failure(bundle.getKey().toString(), failure);
      }
    }
  }

  /** A library is of use once it is resolved, and starting it would only cost time. */
  private static boolean hasWorkOrIsUnresolved(Bundle bundle) {
    Dictionary<String, String> headers = bundle.getHeaders("");
    return bundle.getState() == Bundle.INSTALLED
        || headers.get("Service-Component") != null
        || headers.get(Constants.BUNDLE_ACTIVATOR) != null;
  }

  static OffloadException failure(String what, BundleException failure) {
    Throwable cause = failure;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    String reason = String.valueOf(cause.getMessage());
    Matcher missing =
        Pattern.compile("missing requirement .*?\\(osgi\\.wiring\\.package=([\\w.]+)\\)")
            .matcher(reason);
    return new OffloadException(
        ErrorCode.UNINITIALIZED,
        "cannot start "
            + what
            + ": "
            + (missing.find()
                ? "it needs the package "
                    + missing.group(1)
                    + ", which no bundle provides in a version that fits"
                : reason),
        failure);
  }
}
