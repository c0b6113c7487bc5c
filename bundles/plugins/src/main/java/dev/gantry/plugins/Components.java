package dev.gantry.plugins;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.events.NativeTools;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleReference;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.runtime.ServiceComponentRuntime;
import org.osgi.service.component.runtime.dto.ComponentConfigurationDTO;
import org.osgi.service.component.runtime.dto.ComponentDescriptionDTO;
import org.osgi.service.component.runtime.dto.ReferenceDTO;
import org.osgi.service.component.runtime.dto.UnsatisfiedReferenceDTO;

/** Finds out whether the parts of a started bundle work. */
public final class Components {
  private final BundleContext context;

  public Components(BundleContext context) {
    this.context = context;
  }

  /** Returns the services and configurations that a bundle's components wait for. */
  public List<Wait> waits(Bundle bundle) {
    ServiceComponentRuntime runtime = runtime();
    Set<Wait> waits = new LinkedHashSet<>();
    List<Wait> ownServices = new ArrayList<>();
    for (ComponentDescriptionDTO description : runtime.getComponentDescriptionDTOs(bundle)) {
      Collection<ComponentConfigurationDTO> configurations =
          runtime.getComponentConfigurationDTOs(description);
      if (runtime.isComponentEnabled(description)
          && lacksConfiguration(description, configurations)) {
        for (String pid : description.configurationPid) {
          waits.add(new Wait("configuration", pid, ""));
        }
      }
      for (ComponentConfigurationDTO configuration : configurations) {
        for (UnsatisfiedReferenceDTO reference : configuration.unsatisfiedReferences) {
          waits.add(serviceOf(description, reference));
        }
      }
      for (String service : description.serviceInterfaces) {
        ownServices.add(new Wait("service", service, ""));
      }
    }
    // A component that waits for its neighbour would only hide what that one waits for.
    if (!ownServices.containsAll(waits)) {
      waits.removeAll(ownServices);
    }
    return List.copyOf(waits);
  }

  /** Returns why a component or the C tool of a bundle has failed, if one has. */
  public Optional<String> failure(Bundle bundle) {
    ServiceComponentRuntime runtime = runtime();
    Collection<ComponentDescriptionDTO> descriptions = runtime.getComponentDescriptionDTOs(bundle);
    if (descriptions.isEmpty() && bundle.getHeaders("").get("Service-Component") != null) {
      return Optional.of("its component descriptions are missing or damaged");
    }
    for (ComponentDescriptionDTO description : descriptions) {
      for (ComponentConfigurationDTO configuration :
          runtime.getComponentConfigurationDTOs(description)) {
        Optional<String> failure = failure(bundle, description, configuration);
        if (failure.isPresent()) {
          return failure;
        }
      }
    }
    ServiceReference<NativeTools> tools = context.getServiceReference(NativeTools.class);
    return tools == null
        ? Optional.empty()
        : context.getService(tools).failureOf(bundle.getBundleId());
  }

  public void requireNoFailure(Bundle bundle) {
    Optional<String> failure = failure(bundle);
    if (failure.isPresent()) {
      throw new OffloadException(ErrorCode.UNKNOWN, failure.get());
    }
  }

  /** Activates for a moment each component that nobody uses yet, so that its failure shows now. */
  public void tryUnused(Bundle bundle) {
    ServiceReference<?>[] services = bundle.getRegisteredServices();
    for (ServiceReference<?> service : services == null ? new ServiceReference<?>[0] : services) {
      if (service.getUsingBundles() == null && context.getService(service) != null) {
        context.ungetService(service);
      }
    }
  }

  private ServiceComponentRuntime runtime() {
    return context.getService(context.getServiceReference(ServiceComponentRuntime.class));
  }

  private static boolean lacksConfiguration(
      ComponentDescriptionDTO description, Collection<ComponentConfigurationDTO> configurations) {
    for (ComponentConfigurationDTO configuration : configurations) {
      if (configuration.state == ComponentConfigurationDTO.UNSATISFIED_CONFIGURATION) {
        return true;
      }
    }
    return configurations.isEmpty() && "require".equals(description.configurationPolicy);
  }

  private static Wait serviceOf(
      ComponentDescriptionDTO description, UnsatisfiedReferenceDTO unsatisfied) {
    String type = unsatisfied.name;
    for (ReferenceDTO reference : description.references) {
      type = reference.name.equals(unsatisfied.name) ? reference.interfaceName : type;
    }
    return new Wait(
        "service", type, unsatisfied.target == null ? "" : "with " + unsatisfied.target);
  }

  private static Optional<String> failure(
      Bundle bundle, ComponentDescriptionDTO description, ComponentConfigurationDTO configuration) {
    if (configuration.state == ComponentConfigurationDTO.FAILED_ACTIVATION) {
      return Optional.of(description.name + " failed to start: " + causeIn(configuration.failure));
    }
    if (configuration.state < ComponentConfigurationDTO.SATISFIED) {
      return Optional.empty();
    }
    Optional<String> twins = keysThatDifferInCase(configuration);
    return twins.isPresent() && description.serviceInterfaces.length > 0
        ? Optional.of(
            description.name + " has two settings that differ only in case: " + twins.get())
        : flawInClasses(bundle, description);
  }

  /** A component's state shows neither of these faults. */
  private static Optional<String> flawInClasses(
      Bundle bundle, ComponentDescriptionDTO description) {
    try {
      ClassLoader own = bundle.loadClass(description.implementationClass).getClassLoader();
      for (String service : description.serviceInterfaces) {
        if (service.startsWith("dev.gantry.spi.")
            && own instanceof BundleReference
            && own.equals(bundle.loadClass(service).getClassLoader())) {
          return Optional.of("it has its own copy of " + service + ", and has to import Gantry's");
        }
      }
      return Optional.empty();
    } catch (ClassNotFoundException | LinkageError failure) {
      return Optional.of(description.name + " cannot be loaded: " + failure);
    }
  }

  /** The framework then refuses the component's service, and its state does not show that. */
  private static Optional<String> keysThatDifferInCase(ComponentConfigurationDTO configuration) {
    Map<String, String> keys = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String key : new TreeSet<>(configuration.properties.keySet())) {
      String twin = keys.put(key, key);
      if (twin != null) {
        return Optional.of(twin + " and " + key);
      }
    }
    return Optional.empty();
  }

  private static String causeIn(String stackTrace) {
    return stackTrace
        .lines()
        .filter(line -> !line.startsWith("\t"))
        .reduce((_, last) -> last)
        .orElse("")
        .replace("Caused by: ", "");
  }
}
