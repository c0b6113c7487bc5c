package dev.gantry.core.config;

import dev.gantry.OffloadException;
import dev.gantry.core.observe.Log;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;

/**
 * What all bundles declare together. Each question reads them afresh, as they come and go. A
 * damaged declaration is reported once and counts as absent.
 */
public final class DeclaringBundles {
  private final @Nullable BundleContext context;
  private final Log log;
  private final Set<String> reported = ConcurrentHashMap.newKeySet();

  /** Without a framework there are no bundles. */
  DeclaringBundles(@Nullable BundleContext context, Log log) {
    this.context = context;
    this.log = log;
  }

  /** Returns the targets in an installed bundle's header. */
  public Targets targetsOf(long bundleId) {
    Bundle bundle = context == null ? null : context.getBundle(bundleId);
    return bundle == null ? Targets.UNSTATED : targetsOf(new BundleDeclaration(bundle));
  }

  /** Tells whether a bundle names a triple among its targets. */
  public boolean claim(String triple) {
    return all().stream().anyMatch(bundle -> targetsOf(bundle).names(triple));
  }

  /** Returns the target that a bundle declares for this code's format. The longest magic wins. */
  public Optional<String> targetOf(MemorySegment code) {
    return targetOf(code, all());
  }

  /**
   * Likewise for the bundles of other processes. A driver that offers their devices registers a
   * {@code String} service with the name of each such bundle, and with its header as a property.
   */
  public Optional<String> remoteTargetOf(MemorySegment code) {
    if (context == null) {
      return Optional.empty();
    }
    try {
      List<Declaration> bundles = new ArrayList<>();
      for (ServiceReference<String> reference :
          context.getServiceReferences(String.class, "(" + ImageFormat.HEADER + "=*)")) {
        bundles.add(new RemoteBundle(String.valueOf(context.getService(reference)), reference));
        context.ungetService(reference);
      }
      return targetOf(code, bundles);
    } catch (InvalidSyntaxException impossible) {
      throw new AssertionError(impossible);
    }
  }

  /** Returns every setting. Where two bundles declare one, the earlier bundle's holds. */
  public List<Setting> settings() {
    Map<String, Setting> byName = new LinkedHashMap<>();
    for (Declaration bundle : all()) {
      for (Setting setting : settingsOf(bundle)) {
        byName.putIfAbsent(setting.name(), setting);
      }
    }
    return List.copyOf(byName.values());
  }

  List<Setting> settingsOf(Declaration bundle) {
    return read(bundle, Setting::of);
  }

  private Targets targetsOf(Declaration bundle) {
    try {
      return Targets.of(bundle);
    } catch (OffloadException damaged) {
      report(damaged);
      return Targets.UNSTATED;
    }
  }

  private Optional<String> targetOf(MemorySegment code, List<Declaration> bundles) {
    return bundles.stream()
        .flatMap(bundle -> read(bundle, ImageFormat::of).stream())
        .filter(format -> format.matches(code))
        .max(Comparator.comparingLong(format -> format.magic().byteSize()))
        .map(ImageFormat::target);
  }

  private <T> List<T> read(Declaration bundle, Function<Declaration, List<T>> reader) {
    try {
      return reader.apply(bundle);
    } catch (OffloadException damaged) {
      report(damaged);
      return List.of();
    }
  }

  private void report(OffloadException damage) {
    String message = String.valueOf(damage.getMessage());
    if (reported.add(message)) {
      log.warning(message);
    }
  }

  /** Of several versions of a bundle, the last to be installed speaks, in the first one's place. */
  private List<Declaration> all() {
    if (context == null) {
      return List.of();
    }
    Map<String, Declaration> byName = new LinkedHashMap<>();
    ServiceReference<Declarations> reference = context.getServiceReference(Declarations.class);
    Declarations launcher = reference == null ? null : context.getService(reference);
    if (launcher != null) {
      launcher.all().forEach(bundle -> byName.put(bundle.symbolicName(), bundle));
      context.ungetService(reference);
    }
    List.of(context.getBundles()).stream()
        .sorted()
        .map(BundleDeclaration::new)
        .forEach(bundle -> byName.put(bundle.symbolicName(), bundle));
    return List.copyOf(byName.values());
  }

  private record RemoteBundle(String symbolicName, ServiceReference<?> headers)
      implements Declaration {
    @Override
    public @Nullable String header(String name) {
      return headers.getProperty(name) instanceof String value ? value : null;
    }

    @Override
    public List<byte[]> filesIn(String folder) {
      return List.of();
    }
  }

  public List<Setting> settingsOf(Bundle bundle) {
    return settingsOf(new BundleDeclaration(bundle));
  }

  /** Tells whether a bundle is a later version of another. */
  public boolean isLaterVersion(long bundleId, long otherBundleId) {
    Bundle bundle = context == null ? null : context.getBundle(bundleId);
    Bundle other = context == null ? null : context.getBundle(otherBundleId);
    return bundle != null
        && other != null
        && Objects.equals(bundle.getSymbolicName(), other.getSymbolicName())
        && bundle.getVersion().compareTo(other.getVersion()) > 0;
  }
}
