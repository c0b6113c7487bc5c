package dev.gantry.launcher;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.launcher.catalog.Catalog;
import dev.gantry.launcher.catalog.KnownJar;
import dev.gantry.launcher.catalog.PluginFiles;
import dev.gantry.launcher.framework.BundleJars;
import dev.gantry.plugins.BundleJar;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.osgi.framework.Version;

/** Turns Maven coordinates into the files of a set. Maven's classes are loaded only here. */
public final class MavenSets {
  private MavenSets() {}

  /** Prints the files as GANTRY_BUNDLES takes them. */
  public static void main(String[] coordinates) {
    Subcommands.run(() -> String.join(":", fetch(List.of(coordinates), versionsOfUser())));
  }

  static Map<String, Version> versionsOfUser() {
    return UserPlugins.catalog(BundleJars.ofInstallation()).plugins().stream()
        .collect(Collectors.toMap(KnownJar::symbolicName, KnownJar::version));
  }

  /**
   * Returns the paths of the artifacts and of their dependencies. It leaves out a dependency that
   * is no bundle, is part of the runtime, or is installed in a later version of the same major one.
   */
  static List<String> fetch(List<String> coordinates, Map<String, Version> installed) {
    Catalog runtime = new Catalog(BundleJars.ofInstallation());
    List<String> paths = new ArrayList<>();
    download(coordinates)
        .forEach(
            (file, isNamed) -> {
              if (isNamed || isWanted(file, runtime, installed)) {
                paths.add(file.toString());
              }
            });
    return paths;
  }

  private static boolean isWanted(Path file, Catalog runtime, Map<String, Version> installed) {
    if (BundleJar.isPlainJar(file)) {
      return false;
    }
    try {
      KnownJar jar = KnownJar.plugin(file, file.toString());
      Version present = installed.getOrDefault(jar.symbolicName(), Version.emptyVersion);
      return !runtime.isRuntime(jar.symbolicName()) && !jar.givesWayTo(present);
    } catch (OffloadException noSoundJar) {
      return true; // It is a .kar, or installing it says what is wrong.
    }
  }

  @SuppressWarnings("unchecked") // dev.gantry.maven.Downloader is the one provider.
  private static Map<Path, Boolean> download(List<String> coordinates) {
    File folder = new File(System.getProperty("gantry.home"), "libexec/maven");
    try {
      List<URL> jars = new ArrayList<>();
      for (File jar : PluginFiles.in(folder, ".jar")) {
        BundleJar.requirePrivate(jar.toPath());
        jars.add(jar.toURI().toURL());
      }
      try (URLClassLoader loader =
          new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
        Thread.currentThread().setContextClassLoader(loader);
        return ((BiFunction<List<String>, Path, Map<Path, Boolean>>)
                ServiceLoader.load(BiFunction.class, loader)
                    .findFirst()
                    .orElseThrow(() -> new IOException("the installation lacks " + folder)))
            .apply(coordinates, UserFolders.home().toPath().resolve(".m2"));
      } finally {
        Thread.currentThread().setContextClassLoader(MavenSets.class.getClassLoader());
      }
    } catch (IOException | RuntimeException failure) {
      throw new OffloadException(
          ErrorCode.NOT_FOUND,
          "cannot fetch " + String.join(" ", coordinates) + ": " + failure.getMessage(),
          failure);
    }
  }
}
