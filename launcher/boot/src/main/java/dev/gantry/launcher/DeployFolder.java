package dev.gantry.launcher;

import dev.gantry.OffloadException;
import dev.gantry.plugins.BundleJar;
import java.io.File;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.felix.fileinstall.ArtifactInstaller;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;

/**
 * Has Felix FileInstall watch GANTRY_DEPLOY, and hands its jars to {@link Plugins}, which quiesces
 * and hands over.
 */
final class DeployFolder {
  private static final String FILE_INSTALL = "org.apache.felix.fileinstall";

  private DeployFolder() {}

  static void configure(Map<String, String> framework) {
    String folder = folder();
    if (folder != null) {
      framework.put("felix.fileinstall.dir", folder);
      framework.put(
          "felix.fileinstall.tmpdir", folder); // Only its own installer would write there.
      framework.put("felix.fileinstall.filter", ".*\\.jar");
      framework.put("felix.fileinstall.subdir.mode", "skip");
      framework.put("felix.fileinstall.poll", "200");
      framework.put("felix.fileinstall.noInitialDelay", "true");
      framework.put("felix.fileinstall.disableNio2", "true");
      framework.put("felix.fileinstall.enableConfigSave", "false");
    }
  }

  static void watch(Platform platform) {
    String folder = folder();
    if (folder != null) {
      platform.plugins().reporting(() -> Installer.start(platform, Path.of(folder)));
    }
  }

  private static @Nullable String folder() {
    String folder = System.getenv("GANTRY_DEPLOY");
    return folder == null || folder.isBlank() ? null : new File(folder.strip()).getAbsolutePath();
  }

  /** A class of its own, so that FileInstall is loaded only when there is a folder to watch. */
  private record Installer(Plugins plugins, Map<File, String> names) implements ArtifactInstaller {
    static void start(Platform platform, Path folder) {
      try {
        BundleJar.requirePrivate(folder);
        for (File jar :
            BundleJars.onClassPath(
                headers -> BundleJar.symbolicName(headers).equals(FILE_INSTALL))) {
          Bundle bundle = platform.addFromClassPath(jar);
          platform
              .context()
              .registerService(
                  ArtifactInstaller.class,
                  new Installer(platform.plugins(), new ConcurrentHashMap<>()),
                  null);
          bundle.start(Bundle.START_TRANSIENT);
        }
      } catch (BundleException | OffloadException failure) {
        throw OffloadException.from(failure).within("cannot watch " + folder);
      }
    }

    @Override
    public boolean canHandle(File jar) {
      return true;
    }

    @Override
    public void install(File jar) {
      plugins.reporting(() -> names.put(jar, plugins.install(jar.toPath())));
    }

    @Override
    public void update(File jar) {
      install(jar);
    }

    /**
     * A plugin stays while another file still provides it, as when a new version has a new name.
     */
    @Override
    public void uninstall(File jar) {
      String name = names.remove(jar);
      if (name != null && !names.containsValue(name)) {
        plugins.reporting(() -> plugins.remove(name));
      }
    }
  }
}
