package dev.gantry.core.config;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.observe.Log;
import dev.gantry.core.observe.PluginLogs;
import dev.gantry.spi.Settings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.bundle.Capability;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;

/**
 * Takes the configuration, and offers what it has accepted of it as the {@link Settings} service,
 * with the environment behind it. A change restarts nothing. It offers the plugins' log too.
 */
@Component(
    service = RuntimeSettings.class,
    immediate = true,
    configurationPid = RuntimeSettings.PID)
@Capability(
    namespace = "osgi.service",
    attribute = "objectClass:List<String>=\"dev.gantry.spi.Settings\"")
@Capability(
    namespace = "osgi.service",
    attribute = "objectClass:List<String>=\"dev.gantry.spi.log.Log\"")
public final class RuntimeSettings {
  public static final String PID = "dev.gantry";

  /** Keys that the framework and FileInstall add. */
  private static final List<String> FOREIGN =
      List.of("component.", "service.", "osgi.", "felix.", "org.apache.", ":");

  private final Settings settings = new Settings(this::valueOf);
  private final Log log;
  private volatile Map<String, String> accepted = Map.of();
  private volatile List<String> complaints = List.of();
  private @Nullable ServiceRegistration<Settings> offer;
  private @Nullable ServiceRegistration<?> logs;
  private long revision;

  @Activate
  public RuntimeSettings(Map<String, Object> configuration) {
    accept(configuration);
    log = new Log(settings);
    complaints.forEach(log::warning);
  }

  /** Returns what is wrong with the current configuration. */
  public List<String> complaints() {
    return complaints;
  }

  public Settings settings() {
    return settings;
  }

  public Log log() {
    return log;
  }

  @Activate
  void publish(BundleContext context) {
    offer = context.registerService(Settings.class, settings, null);
    logs = context.registerService(dev.gantry.spi.log.Log.class, new PluginLogs(log), null);
  }

  /** The service's properties change too, which tells those who follow it. */
  @Modified
  void change(Map<String, Object> configuration) {
    accept(configuration);
    complaints.forEach(log::warning);
    log.configure(settings);
    Objects.requireNonNull(offer)
        .setProperties(FrameworkUtil.asDictionary(Map.of("revision", ++revision)));
  }

  @Deactivate
  void withdraw() {
    Objects.requireNonNull(offer).unregister();
    Objects.requireNonNull(logs).unregister();
    log.close();
  }

  private @Nullable String valueOf(String name) {
    String value = accepted.get(name);
    return value != null ? value : System.getenv(name);
  }

  private void accept(Map<String, Object> configuration) {
    Map<String, String> next = new HashMap<>();
    List<String> found = new ArrayList<>();
    List<Setting> table = null;
    for (Map.Entry<String, Object> entry : configuration.entrySet()) {
      if (isForeign(entry.getKey())) {
        continue;
      }
      table = table != null ? table : Setting.table();
      String name = entry.getKey().toUpperCase(Locale.ROOT).replace('.', '_').replace('-', '_');
      Object value = entry.getValue();
      String text =
          value instanceof Object[] items
              ? join(Arrays.asList(items))
              : value instanceof Collection<?> items ? join(items) : value.toString();
      try {
        rowOf(table, name).checkAs(name, text);
        next.put(name, text);
      } catch (OffloadException rejected) {
        String before = valueOf(name);
        found.add(
            PID
                + ": "
                + entry.getKey()
                + " is rejected: "
                + rejected.getMessage()
                + (before == null ? "" : "; it stays '" + before + "'"));
        if (before != null) {
          next.put(name, before);
        }
      }
    }
    accepted = next;
    complaints = List.copyOf(found);
  }

  private static String join(Collection<?> items) {
    return items.stream().map(String::valueOf).collect(Collectors.joining(","));
  }

  private static boolean isForeign(String key) {
    for (String prefix : FOREIGN) {
      if (key.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  private static Setting rowOf(List<Setting> table, String name) {
    return table.stream()
        .filter(setting -> setting.isCalled(name))
        .findAny()
        .orElseThrow(() -> new OffloadException(ErrorCode.NOT_FOUND, "there is no such setting"));
  }
}
