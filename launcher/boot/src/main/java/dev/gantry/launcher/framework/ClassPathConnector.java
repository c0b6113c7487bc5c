package dev.gantry.launcher.framework;

import java.io.File;
import java.io.IOException;
import java.util.Map;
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

  public static String locationOf(File jar) {
    return SCHEME + jar;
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
    if (!location.startsWith(SCHEME)) {
      return Optional.empty();
    }
    try {
      return Optional.of(new ClassPathBundle(new File(location.substring(SCHEME.length()))));
    } catch (IOException failure) {
      throw new BundleException(failure.getMessage(), BundleException.READ_ERROR, failure);
    }
  }

  @Override
  public Optional<BundleActivator> newBundleActivator() {
    return Optional.empty();
  }
}
