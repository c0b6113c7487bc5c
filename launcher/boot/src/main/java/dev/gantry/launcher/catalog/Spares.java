package dev.gantry.launcher.catalog;

import dev.gantry.launcher.framework.BundleJars;
import dev.gantry.launcher.framework.ClassPathJar;
import dev.gantry.plugins.BundleJar;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * The libraries that plugins may use without shipping them. Most are packed inside the launcher's
 * jar, so that they meet nothing on an application's class path.
 */
final class Spares {
  private static final String FOLDER = "dev/gantry/launcher/catalog/spares/";
  private static final String FRAMEWORK = "org.apache.felix.framework";

  private Spares() {}

  /** A logger keeps its level only while it is referenced. */
  private static final class Mediator {
    static final Logger LOG = Logger.getLogger("org.apache.aries.spifly");
  }

  /** The Service Loader Mediator would announce each provider that it finds on stderr. */
  static void silence() {
    Mediator.LOG.setLevel(Level.WARNING);
  }

  /** Returns the packed ones, and then every bundle of the class path. */
  static List<KnownJar> find() {
    List<KnownJar> jars = new ArrayList<>();
    try {
      URL folder = Spares.class.getClassLoader().getResource(FOLDER);
      if (folder != null && folder.openConnection() instanceof JarURLConnection connection) {
        JarFile launcher = connection.getJarFile();
        for (JarEntry entry : launcher.stream().toList()) {
          if (entry.getName().startsWith(FOLDER) && !entry.isDirectory()) {
            try (InputStream content = launcher.getInputStream(entry)) {
              jars.add(
                  KnownJar.nested(
                      entry.getName().substring(FOLDER.length()), content.readAllBytes()));
            }
          }
        }
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    for (ClassPathJar jar :
        BundleJars.onClassPath(
            headers -> !List.of("", FRAMEWORK).contains(BundleJar.symbolicName(headers)))) {
      jars.add(KnownJar.onClassPath(jar));
    }
    return jars;
  }
}
