package dev.gantry.launcher;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.io.File;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.felix.framework.FrameworkFactory;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.launch.Framework;

/** A running Felix with every bundle of an installation started. */
final class Platform {
  private final BundleContext context;

  /** Starts the framework, with these properties added to its own. */
  Platform(Map<String, String> properties) {
    File folder = new File(System.getProperty("gantry.home"), "bundles");
    try (StartupFolder storage = StartupFolder.create()) {
      Map<String, String> configuration = new HashMap<>(properties);
      configuration.put(Constants.FRAMEWORK_STORAGE, storage.path().toString());
      configuration.put("felix.cache.locking", "false");
      configuration.put("felix.service.urlhandlers", "false");
      configuration.put("felix.resolver.parallelism", "1");
      configuration.put("felix.log.level", "0");
      Framework framework =
          new FrameworkFactory().newFramework(configuration, new ClassPathConnector());
      framework.start();
      context = framework.getBundleContext();
      startBundles(folder);
    } catch (BundleException failure) {
      throw failure("the framework", failure);
    }
  }

  /** Returns the service of a type, or throws with the bundle that should have provided it. */
  <T> T service(Class<T> type, String providerName) {
    ServiceReference<T> reference = context.getServiceReference(type);
    T service = reference == null ? null : context.getService(reference);
    if (service == null) {
      throw new OffloadException(
          ErrorCode.UNINITIALIZED,
          "the installation is incomplete: the "
              + providerName
              + " bundle, or one that it needs, is missing");
    }
    return service;
  }

  private void startBundles(File folder) {
    File[] jars = Objects.requireNonNullElse(folder.listFiles(), new File[0]);
    Arrays.sort(jars);
    Map<File, Bundle> bundles = new LinkedHashMap<>();
    File current = folder;
    try {
      for (File jar : jars) {
        current = jar;
        if (jar.getName().endsWith(".jar")) {
          bundles.put(jar, context.installBundle(ClassPathConnector.locationOf(jar)));
        }
      }
      for (Map.Entry<File, Bundle> bundle : bundles.entrySet()) {
        current = bundle.getKey();
        bundle.getValue().start(Bundle.START_TRANSIENT);
      }
    } catch (BundleException failure) {
      throw failure(current.toString(), failure);
    }
  }

  private static OffloadException failure(String what, BundleException failure) {
    Throwable cause = failure;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    return new OffloadException(
        ErrorCode.UNINITIALIZED, "cannot start " + what + ": " + cause.getMessage(), failure);
  }
}
