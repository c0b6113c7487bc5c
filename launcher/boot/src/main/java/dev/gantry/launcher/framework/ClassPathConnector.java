package dev.gantry.launcher.framework;

import java.io.File;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.connect.ConnectModule;
import org.osgi.framework.connect.ModuleConnector;

/**
 * Answers for the locations of {@link ClassPathBundle}s and the {@link JdkBundle}; the framework
 * installs others as usual.
 */
public final class ClassPathConnector implements ModuleConnector {
  private static final String SCHEME = "classpath:";

  /** By location, for the one class path that a JVM has. */
  private static final Map<String, ClassPathJar> JARS = new ConcurrentHashMap<>();

  /** Returns the location at which to install a jar. */
  public static String locationOf(ClassPathJar jar) {
    String location = SCHEME.concat(jar.source());
    JARS.put(location, jar);
    return location;
  }

  @Override
  public void initialize(File storage, Map<String, String> configuration) {
    // It keeps nothing.
  }

  @Override
  public Optional<ConnectModule> connect(String location) {
    if (location.startsWith(JdkBundle.SCHEME)) {
      return Optional.of(new JdkBundle(location.substring(JdkBundle.SCHEME.length())));
    }
    ClassPathJar jar = JARS.get(location);
    return jar == null ? Optional.empty() : Optional.of(new ClassPathBundle(jar));
  }

  @Override
  public Optional<BundleActivator> newBundleActivator() {
    return Optional.empty();
  }
}
