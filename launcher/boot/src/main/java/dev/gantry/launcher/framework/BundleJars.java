package dev.gantry.launcher.framework;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.ompt.ToolLibrary;
import dev.gantry.plugins.BundleJar;
import java.io.File;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import org.osgi.framework.Constants;

/** Finds bundles. */
public final class BundleJars {
  private static final Set<String> FOR_COMPONENTS =
      Set.of(
          "org.apache.felix.scr",
          "org.osgi.service.component",
          "org.osgi.util.function",
          "org.osgi.util.promise");

  private BundleJars() {}

  public static List<File> ofInstallation() {
    return in(new File(System.getProperty("gantry.home"), "bundles"));
  }

  private static List<File> in(File folder) {
    List<File> jars = new ArrayList<>();
    for (File file : Objects.requireNonNullElse(folder.listFiles(), new File[0])) {
      if (file.getName().endsWith(".jar")) {
        jars.add(file);
      }
    }
    Collections.sort(jars);
    return jars;
  }

  /** Returns Gantry's bundles, those that Declarative Services needs, and anybody's plugins. */
  public static List<File> onClassPath() {
    return onClassPath(
        headers -> {
          String name = BundleJar.symbolicName(headers);

          return FOR_COMPONENTS.contains(name)
              || (name.startsWith("dev.gantry.") && !name.equals("dev.gantry.tck"))
              || headers.getValue(ToolLibrary.HEADER) != null
              || (headers.getValue("Service-Component") != null
                  && String.valueOf(headers.getValue(Constants.IMPORT_PACKAGE))
                      .contains("dev.gantry.spi"));
        });
  }

  /**
   * Returns the jar in which the class path has a class. Its code source would not do: that comes
   * from the start-up cache, which may have been made in another folder.
   */
  public static File of(Class<?> type) {
    try {
      URL url = Objects.requireNonNull(type.getResource(type.getSimpleName().concat(".class")));
      return new File(((JarURLConnection) url.openConnection()).getJarFileURL().toURI());
    } catch (IOException | URISyntaxException failure) {
      throw cannotRead(failure);
    }
  }

  public static List<File> named(String symbolicName) {
    return onClassPath(headers -> BundleJar.symbolicName(headers).equals(symbolicName));
  }

  public static List<File> onClassPath(Predicate<Attributes> wanted) {
    List<File> jars = new ArrayList<>();
    try {
      for (URL url :
          Collections.list(BundleJars.class.getClassLoader().getResources(JarFile.MANIFEST_NAME))) {
        if (url.openConnection() instanceof JarURLConnection jar
            && wanted.test(jar.getManifest().getMainAttributes())) {
          jars.add(new File(jar.getJarFileURL().toURI()));
        }
      }
    } catch (IOException | URISyntaxException failure) {
      throw cannotRead(failure);
    }
    return jars;
  }

  private static OffloadException cannotRead(Exception failure) {
    return new OffloadException(
        ErrorCode.HOST_IO, "cannot read the class path: " + failure.getMessage(), failure);
  }
}
