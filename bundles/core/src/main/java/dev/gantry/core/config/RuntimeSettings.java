package dev.gantry.core.config;

import dev.gantry.core.observe.Log;
import dev.gantry.core.observe.PluginLogs;
import dev.gantry.spi.Settings;
import java.io.File;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.bundle.Capability;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;
import org.osgi.framework.SynchronousBundleListener;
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

  /** The key under which a launcher gives the reason why it could not read the file. */
  public static final String UNREADABLE = "dev.gantry.unreadable";

  /** The name of a program that has started Gantry itself. */
  public static final String APPLICATION = "application";

  private final Settings settings = new Settings(this::valueOf);
  private final Limits limits = new Limits(this);
  private final @Nullable BundleContext context;
  private final Log log;
  private final DeclaringBundles bundles;
  private final AtomicLong judgementsBegun = new AtomicLong();
  private volatile Map<String, String> texts = Map.of();
  private @Nullable Arrivals arrivals;
  private @Nullable ServiceRegistration<Settings> offer;
  private @Nullable ServiceRegistration<?> logs;
  private final AtomicLong revision = new AtomicLong();

  // Written under this.
  private volatile Configuration current = Configuration.EMPTY;
  private long lastJudgement;

  @Activate
  public RuntimeSettings(@Nullable BundleContext context, Map<String, Object> properties) {
    this.context = context;
    log = new Log();
    bundles = new DeclaringBundles(context, log);
    take(properties);
  }

  /** For use without a framework, where nothing is declared and each reader checks its values. */
  public RuntimeSettings(Map<String, Object> properties) {
    this(null, properties);
  }

  /** Returns what is wrong with the current configuration. */
  public List<String> complaints() {
    return List.copyOf(current.complaints());
  }

  public Settings settings() {
    return settings;
  }

  /** Returns how often the configuration has changed. */
  public long revision() {
    return revision.get();
  }

  /** Returns core's bundle, if there is a framework. */
  public Optional<Bundle> bundle() {
    return Optional.ofNullable(context).map(BundleContext::getBundle);
  }

  public Limits limits() {
    return limits;
  }

  /** Returns the names that the configuration gives values to. */
  public Set<String> configuredNames() {
    Configuration now = current;
    Set<String> names = new TreeSet<>(now.accepted().keySet());
    names.addAll(now.undeclared().keySet());
    return names;
  }

  /** Returns what {@link Limits#doubts} does for the installed bundles. */
  public List<String> doubts() {
    Set<String> names = new HashSet<>(Set.of(APPLICATION));
    for (Bundle bundle : context == null ? new Bundle[0] : context.getBundles()) {
      names.add(nameOf(bundle));
    }
    return limits.doubts(names);
  }

  /** Returns the name by which limits and messages know a bundle. */
  public static String nameOf(Bundle bundle) {
    return bundle.getBundleId() == 0
        ? APPLICATION
        : Objects.requireNonNullElse(bundle.getSymbolicName(), bundle.getLocation());
  }

  public Log log() {
    return log;
  }

  public DeclaringBundles bundles() {
    return bundles;
  }

  @Activate
  void publish(BundleContext own) {
    offer = own.registerService(Settings.class, new BundleSettings(this), null);
    logs = own.registerService(dev.gantry.spi.log.Log.class, new PluginLogs(log), null);
  }

  /** The service's properties change too, which tells those who follow it. */
  @Modified
  void change(Map<String, Object> properties) {
    take(properties);
    Objects.requireNonNull(offer)
        .setProperties(FrameworkUtil.asDictionary(Map.of("revision", revision.incrementAndGet())));
  }

  @Deactivate
  void withdraw(BundleContext own) {
    if (arrivals != null) {
      own.removeBundleListener(arrivals);
    }
    Objects.requireNonNull(offer).unregister();
    Objects.requireNonNull(logs).unregister();
    log.close();
  }

  @Nullable String valueOf(String name) {
    return current.valueOf(name);
  }

  @Nullable String whyUnreadable(Limit limit) {
    return current.unreadable().get(limit);
  }

  private void take(Map<String, Object> properties) {
    File unread = properties.containsKey(Constants.SERVICE_PID) ? null : fileOfContainer();
    texts =
        unread == null
            ? Configuration.textsOf(properties)
            : Map.of(
                UNREADABLE,
                "the container has not read "
                    + unread
                    + "; a single backslash, as in a Windows path, can cause that");
    if (context != null && arrivals == null && !texts.isEmpty()) {
      arrivals = new Arrivals();
      context.addBundleListener(arrivals);
    }
    Configuration before = judge();
    log.configure(settings);
    report(before, List.of());
  }

  /**
   * Returns the file that FileInstall should have delivered, if there is one. It says nothing if it
   * cannot.
   */
  private @Nullable File fileOfContainer() {
    String folder = context == null ? null : context.getProperty("felix.fileinstall.dir");
    File file = folder == null ? null : new File(folder, PID + ".cfg");
    return file != null && file.exists() ? file : null;
  }

  /**
   * Holds the configuration to what the bundles declare now, and returns the earlier verdict. The
   * bundles are read outside the lock, so a judgement that began later may have ended first.
   */
  private Configuration judge() {
    long judgement = judgementsBegun.incrementAndGet();
    Map<String, String> judged = texts;
    List<Setting> declared = judged.isEmpty() ? List.of() : bundles.settings();
    synchronized (this) {
      Configuration before = current;
      if (judgement > lastJudgement) {
        lastJudgement = judgement;
        current = before.followedBy(judged, declared);
      }
      return before;
    }
  }

  private void report(Configuration before, List<String> knownComplaints) {
    Configuration now = current;
    for (String complaint : now.complaints()) {
      if (!knownComplaints.contains(complaint)) {
        log.warning(complaint);
      }
    }
    for (String name : now.undeclared().keySet()) {
      if (context != null && !before.undeclared().containsKey(name)) {
        log.report(
            PID + ": no bundle declares " + name + " yet; it counts when one that does comes");
      }
    }
  }

  private synchronized boolean mayChangeWithBundles() {
    return current.isUnsettled() || lastJudgement != judgementsBegun.get();
  }

  /** It is synchronous, so that a bundle's values are checked before the bundle can start. */
  private final class Arrivals implements SynchronousBundleListener {
    @Override
    public void bundleChanged(BundleEvent event) {
      int changes = BundleEvent.INSTALLED | BundleEvent.UPDATED | BundleEvent.UNINSTALLED;
      if ((event.getType() & changes) != 0
          && mayChangeWithBundles()
          && (event.getType() != BundleEvent.INSTALLED
              || !bundles.settingsOf(event.getBundle()).isEmpty())) {
        Configuration before = judge();
        report(before, before.complaints());
      }
    }
  }
}
