package dev.gantry.launcher;

import java.lang.module.ModuleDescriptor;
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
 * Exports the JDK's packages. The system bundle would, but reading them takes a tenth of the
 * start-up, and only plugins and tools import any but those of {@link #FOR_COMPONENTS}.
 */
final class JdkBundle implements ConnectModule, ConnectContent {
  static final String LOCATION = "jdk";
  static final String FOR_COMPONENTS = "javax.xml.parsers,org.xml.sax,org.xml.sax.helpers";

  @Override
  public ConnectContent getContent() {
    return this;
  }

  @Override
  public Optional<Map<String, String>> getHeaders() {
    Set<String> packages = new TreeSet<>();
    for (Module module : ModuleLayer.boot().modules()) {
      for (ModuleDescriptor.Exports exports : module.getDescriptor().exports()) {
        if (!exports.isQualified()) {
          packages.add(exports.source());
        }
      }
    }
    packages.removeAll(List.of(FOR_COMPONENTS.split(",", -1)));
    return Optional.of(
        Map.of(
            Constants.BUNDLE_MANIFESTVERSION,
            "2",
            Constants.BUNDLE_SYMBOLICNAME,
            "dev.gantry.jdk",
            Constants.EXPORT_PACKAGE,
            String.join(",", packages)));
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
