package dev.gantry.isolation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.namespace.HostNamespace;
import org.osgi.framework.wiring.BundleRevision;
import org.osgi.framework.wiring.BundleWire;
import org.osgi.framework.wiring.BundleWiring;
import org.osgi.service.component.runtime.ServiceComponentRuntime;
import org.osgi.service.component.runtime.dto.ComponentConfigurationDTO;
import org.osgi.service.component.runtime.dto.ComponentDescriptionDTO;

/**
 * The bundles that a worker needs in order to run one driver, by how they are wired here. Only
 * those that have to run are started there, so that no library's activator opens a port.
 */
final class WorkerBundles {
  private static final String EXTENDER = "osgi.extender";
  private static final String CONFIGURATION_ADMIN = "org.osgi.service.cm.ConfigurationAdmin";

  private final Bundle own;
  private final ServiceComponentRuntime components;
  private final Set<BundleRevision> installed = new LinkedHashSet<>();

  /** Each comes after those that it needs. */
  private final Set<Bundle> started = new LinkedHashSet<>();

  private final Set<Bundle> vendors = new HashSet<>();
  private final List<Map<String, Object>> configurations = new ArrayList<>();

  WorkerBundles(BundleContext context, Bundle driver, ServiceComponentRuntime components) {
    own = context.getBundle();
    this.components = components;
    install(own.adapt(BundleWiring.class), false);
    started.add(own);
    run(context, driver, true);
    if (!configurations.isEmpty()) {
      Stream.of(context.getBundles())
          .filter(bundle -> provides(bundle, CONFIGURATION_ADMIN))
          .findFirst()
          .ifPresent(
              admin -> {
                install(admin.adapt(BundleWiring.class), false);
                started.add(admin);
              });
    }
  }

  Bundle own() {
    return own;
  }

  Set<BundleRevision> installed() {
    return installed;
  }

  Set<Bundle> started() {
    return started;
  }

  List<Map<String, Object>> configurations() {
    return configurations;
  }

  /**
   * Takes a bundle that has to run, with those that its components have references to. Only for the
   * driver do all services count, as a bundle like Configuration Admin uses half the container's.
   */
  private void run(BundleContext context, Bundle bundle, boolean isDriver) {
    boolean isRuntime =
        bundle.getBundleId() == 0
            || "runtime".equals(bundle.getHeaders("").get(Constants.BUNDLE_CATEGORY));
    if (isRuntime || !vendors.add(bundle)) {
      return;
    }
    install(bundle.adapt(BundleWiring.class), isDriver);
    List<@Nullable Bundle> providers = new ArrayList<>();
    if (isDriver) {
      servicesOf(bundle.getServicesInUse()).forEach(service -> providers.add(service.getBundle()));
    }
    for (ComponentDescriptionDTO description : components.getComponentDescriptionDTOs(bundle)) {
      for (ComponentConfigurationDTO component :
          components.getComponentConfigurationDTOs(description)) {
        if (component.properties.containsKey(Constants.SERVICE_PID)) {
          configurations.add(new HashMap<>(component.properties));
        }
        Stream.of(component.satisfiedReferences)
            .flatMap(reference -> Stream.of(reference.boundServices))
            .forEach(service -> providers.add(context.getBundle(service.bundle)));
      }
    }
    for (Bundle provider : providers) {
      if (provider != null) {
        run(context, provider, false);
      }
    }
    started.add(bundle);
  }

  /** A container wires optional imports to much that a library can do without. */
  private void install(@Nullable BundleWiring wiring, boolean withOptional) {
    if (wiring == null
        || isFrameworks(wiring.getBundle())
        || !installed.add(wiring.getRevision())) {
      return;
    }
    for (BundleWire wire : wiring.getRequiredWires(null)) {
      String resolution = wire.getRequirement().getDirectives().get(Constants.RESOLUTION_DIRECTIVE);
      if (withOptional || resolution == null || resolution.equals(Constants.RESOLUTION_MANDATORY)) {
        install(wire.getProviderWiring(), false);
        if (wire.getCapability().getNamespace().equals(EXTENDER)) {
          started.add(wire.getProvider().getBundle());
        }
      }
    }
    for (BundleWire fragment : wiring.getProvidedWires(HostNamespace.HOST_NAMESPACE)) {
      install(fragment.getRequirerWiring(), false);
    }
  }

  /**
   * The launcher's bundle of the JDK's packages has no jar, and a worker's framework has them all.
   */
  private static boolean isFrameworks(Bundle bundle) {
    return bundle.getBundleId() == 0
        || (bundle.getState() != Bundle.UNINSTALLED
            && bundle.getEntry(JarFile.MANIFEST_NAME) == null);
  }

  private static boolean provides(Bundle bundle, String type) {
    return servicesOf(bundle.getRegisteredServices())
        .anyMatch(
            service ->
                List.of((String[]) service.getProperty(Constants.OBJECTCLASS)).contains(type));
  }

  private static Stream<ServiceReference<?>> servicesOf(ServiceReference<?> @Nullable [] services) {
    return services == null ? Stream.empty() : Stream.of(services);
  }
}
