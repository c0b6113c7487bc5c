package dev.gantry.launcher.framework;

import java.io.File;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.Attributes;
import java.util.Optional;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleException;
import org.osgi.framework.connect.ConnectModule;
import org.osgi.framework.connect.ModuleConnector;

/**
 * Answers for the locations of {@link ClassPathBundle}s and the {@link JdkBundle}; the framework
 * installs others as usual.
 */
public final class ClassPathConnector implements ModuleConnector {
  private static final String SCHEME = "classpath:";

  /** By location, for the one class path that a JVM has. */
  private static final Map<String, Attributes> HEADERS = new ConcurrentHashMap<>();

  /** Returns the location at which to install a jar that has these headers. */
  public static String locationOf(String jar, Attributes headers) {
    String location = SCHEME.concat(jar);
    HEADERS.put(location, headers);
    return location;
  }

  @Override
  public void initialize(File storage, Map<String, String> configuration) {
    // It keeps nothing.
  }

  @Override
  public Optional<ConnectModule> connect(String location) throws BundleException {
    if (location.startsWith(JdkBundle.SCHEME)) {
      return Optional.of(new JdkBundle(location.substring(JdkBundle.SCHEME.length())));
    }
    Attributes headers = HEADERS.get(location);
    if (headers == null) {
      return Optional.empty();
    }
    try {
      return Optional.of(new ClassPathBundle(new File(location.substring(SCHEME.length())), headers));
    } catch (IOException failure) {
      throw new BundleException(failure.getMessage(), BundleException.READ_ERROR, failure);
    }
  }

  @Override
  public Optional<BundleActivator> newBundleActivator() {
    return Optional.empty();
  }
}
