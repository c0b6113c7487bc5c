package dev.gantry.launcher.framework;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.osgi.framework.Constants;
import org.osgi.framework.connect.ConnectContent;
import org.osgi.framework.connect.ConnectContent.ConnectEntry;
import org.osgi.framework.connect.ConnectModule;

/**
 * Exports those of the JDK's packages that plugins ask for. The system bundle would export all, and
 * reading and resolving against them takes a tenth of the start-up.
 */
public final class JdkBundle implements ConnectModule, ConnectContent {
  /** Those that the system bundle exports. */
  public static final String FOR_COMPONENTS = "javax.xml.parsers,org.xml.sax,org.xml.sax.helpers";

  static final String SCHEME = "jdk:";

  private final String packages;

  JdkBundle(String packages) {
    this.packages = packages;
  }

  public static String locationOf(Collection<String> packages) {
    return SCHEME.concat(String.join(",", packages));
  }

  public static boolean has(String name) {
    for (Module module : modules()) {
      if (module.getPackages().contains(name)) {
        return module.isExported(name);
      }
    }
    return false;
  }

  /** Returns the packages that the system bundle lacks. */
  public static Set<String> all() {
    Set<String> packages = new TreeSet<>();
    for (Module module : modules()) {
      module.getPackages().stream().filter(module::isExported).forEach(packages::add);
    }
    packages.removeAll(List.of(FOR_COMPONENTS.split(",", -1)));
    return packages;
  }

  /** The boot layer also has the application's modules, and Gantry's own. */
  private static List<Module> modules() {
    List<Module> modules = new ArrayList<>();
    for (Module module : ModuleLayer.boot().modules()) {
      if (module.getName().startsWith("java.") || module.getName().startsWith("jdk.")) {
        modules.add(module);
      }
    }
    return modules;
  }

  @Override
  public ConnectContent getContent() {
    return this;
  }

  @Override
  public Optional<Map<String, String>> getHeaders() {
    return Optional.of(
        Map.of(
            Constants.BUNDLE_MANIFESTVERSION,
            "2",
            Constants.BUNDLE_SYMBOLICNAME,
            "dev.gantry.jdk",
            Constants.EXPORT_PACKAGE,
            packages));
  }

  @Override
  public Iterable<String> getEntries() {
    return List.of();
  }

  @Override
  public Optional<ConnectEntry> getEntry(String path) {
    return Optional.empty();
  }

  @Override
  public Optional<ClassLoader> getClassLoader() {
    return Optional.of(JdkBundle.class.getClassLoader());
  }

  @Override
  public void open() {
    // It has no file.
  }

  @Override
  public void close() {
    // See open().
  }
}
