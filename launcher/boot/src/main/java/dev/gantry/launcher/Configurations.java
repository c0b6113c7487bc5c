package dev.gantry.launcher;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.config.RuntimeSettings;
import dev.gantry.core.config.Setting;
import dev.gantry.core.observe.Log;
import dev.gantry.launcher.catalog.Loader;
import dev.gantry.launcher.catalog.PluginFiles;
import dev.gantry.launcher.framework.BundleJars;
import dev.gantry.plugins.BundleJar;
import dev.gantry.spi.Settings;
import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.felix.cm.PersistenceManager;
import org.apache.felix.utils.properties.InterpolationHelper;
import org.apache.felix.utils.properties.TypedProperties;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.service.cm.Configuration;
import org.osgi.service.cm.ConfigurationAdmin;

/**
 * Gives Configuration Admin the .cfg files of the installation, the user and the deploy folder, as
 * FileInstall does in a container. Of files with one name the last counts. Without any, that
 * service is not started.
 */
final class Configurations {
  /** By the file's name without its ending. */
  private volatile Map<String, Map<String, Object>> current = Map.of();

  private final Set<String> told = new HashSet<>();
  private final List<OffloadException> untold = new ArrayList<>();
  private @Nullable Log log;

  /** Returns Gantry's own settings, for use before core runs. */
  Settings settings() {
    return new Settings(this::valueOf);
  }

  void reportTo(Log runtimeLog) {
    log = runtimeLog;
    untold.forEach(runtimeLog::error);
    untold.clear();
  }

  /** Reads the files. One that cannot be read is reported, and its earlier values stay. */
  void update(Loader loader, BundleContext context) {
    Map<String, Map<String, Object>> next = new HashMap<>();
    for (File file : files()) {
      String name = file.getName().substring(0, file.getName().lastIndexOf('.'));
      Map<String, Object> values = readOrReport(file, context);
      if (values != null && name.equals(RuntimeSettings.PID)) {
        values.keySet().removeIf(key -> System.getenv(Setting.nameOf(key)) != null);
      }
      values = values != null ? values : current.get(name);
      if (values == null && name.equals(RuntimeSettings.PID)) {
        values = Map.of(RuntimeSettings.UNREADABLE, file + " cannot be used");
      }
      if (values != null) {
        next.put(name, values);
      }
    }
    Map<String, Map<String, Object>> earlier = current;
    current = next;
    if (!next.isEmpty() || !earlier.isEmpty()) {
      loader.startSpare(BundleJars.of(PersistenceManager.class, "org.apache.felix.configadmin"));
      Admin.tell(context, earlier.keySet(), next);
    }
  }

  private @Nullable String valueOf(String name) {
    for (Map.Entry<String, Object> setting :
        current.getOrDefault(RuntimeSettings.PID, Map.of()).entrySet()) {
      if (Setting.nameOf(setting.getKey()).equals(name)) {
        return setting.getValue().toString();
      }
    }
    return System.getenv(name);
  }

  private static List<File> files() {
    List<File> files = new ArrayList<>();
    String home = System.getProperty("gantry.home");
    for (File folder :
        new @Nullable File[] {
          home == null ? null : new File(home, "etc"), UserFolders.settings(), DeployFolder.folder()
        }) {
      if (folder != null) {
        files.addAll(PluginFiles.in(folder, ".cfg", ".config"));
      }
    }
    return files;
  }

  private @Nullable Map<String, Object> readOrReport(File file, BundleContext context) {
    String reason;
    try {
      BundleJar.requirePrivate(file.toPath());
      return Admin.read(file, context);
    } catch (CharacterCodingException failure) {
      reason = "it is not UTF-8 text";
    } catch (IOException | RuntimeException failure) {
      reason = String.valueOf(failure.getMessage());
    }
    if (told.add(file + reason)) {
      untold.add(
          new OffloadException(ErrorCode.INVALID_VALUE, "cannot use " + file + ": " + reason));
      if (log != null) {
        reportTo(log);
      }
    }
    return null;
  }

  /** A class of its own, so that these libraries are loaded only when there is a file. */
  private static final class Admin {
    static Map<String, Object> read(File file, BundleContext context) throws IOException {
      TypedProperties properties =
          new TypedProperties(
              (_, _, name) ->
                  new InterpolationHelper.BundleContextSubstitutionCallback(context)
                      .getValue(name));
      properties.load(
          new StringReader(
              Files.readString(file.toPath()).replaceFirst("^\uFEFF", "").replace('\u00A0', ' ')));
      Map<String, Object> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      properties.forEach(
          (key, value) -> values.put(key, value instanceof String text ? text.strip() : value));
      values.remove("");
      return values;
    }

    static void tell(
        BundleContext context, Set<String> earlier, Map<String, Map<String, Object>> next) {
      ConfigurationAdmin admin =
          context.getService(context.getServiceReference(ConfigurationAdmin.class));
      try {
        for (String name : earlier) {
          if (!next.containsKey(name)) {
            configurationOf(admin, name).delete();
          }
        }
        for (Map.Entry<String, Map<String, Object>> file : next.entrySet()) {
          configurationOf(admin, file.getKey())
              .updateIfDifferent(FrameworkUtil.asDictionary(file.getValue()));
        }
      } catch (IOException failure) {
        throw OffloadException.from(failure);
      }
    }

    /** A name of the form PID-INSTANCE or PID~INSTANCE is one of a factory's configurations. */
    private static Configuration configurationOf(ConfigurationAdmin admin, String name)
        throws IOException {
      int cut = name.contains("~") ? name.indexOf('~') : name.indexOf('-');
      return cut > 0
          ? admin.getFactoryConfiguration(name.substring(0, cut), name.substring(cut + 1), "?")
          : admin.getConfiguration(name, "?");
    }
  }
}
