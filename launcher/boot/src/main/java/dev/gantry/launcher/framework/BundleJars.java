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
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Constants;

/** Finds bundles. */
public final class BundleJars {
  private static final String CORE = "dev.gantry.core";
  private static final Set<String> FOR_COMPONENTS =
      Set.of(
          "org.apache.felix.scr",
          "org.osgi.service.component",
          "org.osgi.util.function",
          "org.osgi.util.promise");

  /** Those that are part of an application's jar. Guarded by the class. */
  private static @Nullable List<MergedJar> merged;

  private BundleJars() {}

  public static List<ClassPathJar> ofInstallation() {
    File folder = new File(System.getProperty("gantry.home"), "bundles");
    File[] files = Objects.requireNonNullElse(folder.listFiles(), new File[0]);
    Arrays.sort(files);
    List<ClassPathJar> jars = new ArrayList<>();
    for (File file : files) {
      if (file.getName().endsWith(".jar")) {
        jars.add(SeparateJar.of(file));
      }
    }
    return jars;
  }

  /** Returns Gantry's bundles, those that Declarative Services needs, and anybody's plugins. */
  public static List<ClassPathJar> onClassPath() {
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
   * Returns the bundle of a name, which has this class. The class's code source would not do: that
   * comes from the start-up cache, which may have been made in another folder.
   */
  public static ClassPathJar of(Class<?> type, String symbolicName) {
    try {
      URL url = Objects.requireNonNull(type.getResource(type.getSimpleName().concat(".class")));
      if (url.openConnection() instanceof JarURLConnection jar) {
        ClassPathJar own = SeparateJar.of(jar);
        if (BundleJar.symbolicName(own.headers()).equals(symbolicName)) {
          return own;
        }
        own.rest();
      }
      return named(symbolicName).getFirst();
    } catch (IOException | URISyntaxException failure) {
      throw cannotRead(failure);
    }
  }

  public static List<ClassPathJar> named(String symbolicName) {
    return onClassPath(headers -> BundleJar.symbolicName(headers).equals(symbolicName));
  }

  /** Returns them at rest. */
  public static List<ClassPathJar> onClassPath(Predicate<Attributes> wanted) {
    List<ClassPathJar> jars = new ArrayList<>();
    Set<String> separate = new HashSet<>();
    try {
      for (URL url :
          Collections.list(BundleJars.class.getClassLoader().getResources(JarFile.MANIFEST_NAME))) {
        if (url.openConnection() instanceof JarURLConnection jar) {
          Attributes headers = jar.getManifest().getMainAttributes();
          separate.add(BundleJar.symbolicName(headers));
          if (wanted.test(headers)) {
            jars.add(SeparateJar.of(jar));
            jars.getLast().rest();
          }
        }
      }
      for (MergedJar jar : separate.contains(CORE) ? List.<MergedJar>of() : merged()) {
        if (wanted.test(jar.headers())
            && !separate.contains(BundleJar.symbolicName(jar.headers()))) {
          jars.add(jar);
        }
      }
    } catch (IOException | URISyntaxException failure) {
      throw cannotRead(failure);
    }
    return jars;
  }

  /** Returns the components of plugins that cannot start, as their jars were merged. */
  public static synchronized List<String> lostComponents() {
    try {
      return merged == null ? List.of() : MergedJar.lostComponents(merged);
    } catch (IOException failure) {
      throw cannotRead(failure);
    }
  }

  private static synchronized List<MergedJar> merged() throws IOException {
    if (merged == null) {
      merged = MergedJar.all();
    }
    return merged;
  }

  private static OffloadException cannotRead(Exception failure) {
    return new OffloadException(
        ErrorCode.HOST_IO, "cannot read the class path: " + failure.getMessage(), failure);
  }
}
