package dev.gantry.plugins;

import java.util.Collection;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.osgi.framework.Bundle;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.namespace.BundleNamespace;
import org.osgi.framework.namespace.ExecutionEnvironmentNamespace;
import org.osgi.framework.namespace.HostNamespace;
import org.osgi.framework.namespace.PackageNamespace;
import org.osgi.framework.wiring.BundleCapability;
import org.osgi.framework.wiring.BundleRequirement;
import org.osgi.framework.wiring.BundleRevision;
import org.osgi.resource.Capability;
import org.osgi.resource.Requirement;

/** Reads what bundles require, and puts it into words. */
public final class Requirements {
  public static final String SERVICE = "osgi.service";

  private Requirements() {}

  public static boolean isMandatory(Requirement requirement) {
    return requirement
        .getDirectives()
        .getOrDefault(Constants.RESOLUTION_DIRECTIVE, Constants.RESOLUTION_MANDATORY)
        .equals(Constants.RESOLUTION_MANDATORY);
  }

  public static boolean isPackage(Requirement requirement) {
    return requirement.getNamespace().equals(PackageNamespace.PACKAGE_NAMESPACE);
  }

  /** Returns the name of the package, bundle or the like that is asked for, or else the filter. */
  public static String nameOf(Requirement requirement) {
    String filter = filterOf(requirement);
    String namespace = requirement.getNamespace();
    String key = "(" + (namespace.equals(SERVICE) ? Constants.OBJECTCLASS : namespace) + "=";
    int start = filter.indexOf(key);
    return start < 0 ? filter : filter.substring(start + key.length(), filter.indexOf(')', start));
  }

  public static boolean matches(Requirement requirement, Capability capability) {
    String filter = filterOf(requirement);
    try {
      return requirement.getNamespace().equals(capability.getNamespace())
          && (filter.isEmpty()
              || FrameworkUtil.createFilter(filter).matches(capability.getAttributes()));
    } catch (InvalidSyntaxException unreadable) {
      return false;
    }
  }

  public static boolean isMetBy(BundleRequirement requirement, Collection<Bundle> bundles) {
    for (Bundle bundle : bundles) {
      for (BundleCapability capability : offers(bundle, requirement)) {
        if (requirement.matches(capability)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Returns what a bundle needs in order to resolve, and none of these bundles has. */
  public static List<BundleRequirement> missing(Bundle bundle, Collection<Bundle> bundles) {
    return of(bundle).stream()
        .filter(need -> isMandatory(need) && isForResolver(need) && !isMetBy(need, bundles))
        .toList();
  }

  public static List<BundleRequirement> of(Bundle bundle) {
    return bundle.adapt(BundleRevision.class).getDeclaredRequirements(null);
  }

  public static Wait describe(Requirement requirement, String remark) {
    String detail = versionsOf(requirement);
    detail = detail + (detail.isEmpty() || remark.isEmpty() ? "" : "; ") + remark;
    String name = nameOf(requirement);
    return switch (requirement.getNamespace()) {
      case PackageNamespace.PACKAGE_NAMESPACE -> new Wait("package", name, detail);
      case BundleNamespace.BUNDLE_NAMESPACE, HostNamespace.HOST_NAMESPACE ->
          new Wait("bundle", name, detail);
      case SERVICE -> new Wait("service", name, detail);
      case ExecutionEnvironmentNamespace.EXECUTION_ENVIRONMENT_NAMESPACE ->
          new Wait(
              "capability", filterOf(requirement), "this is Java " + Runtime.version().feature());
      default -> new Wait("capability", requirement.getNamespace() + " " + name, detail);
    };
  }

  private static boolean isForResolver(Requirement requirement) {
    return requirement
        .getDirectives()
        .getOrDefault(Constants.EFFECTIVE_DIRECTIVE, Constants.EFFECTIVE_RESOLVE)
        .equals(Constants.EFFECTIVE_RESOLVE);
  }

  private static List<BundleCapability> offers(Bundle bundle, Requirement requirement) {
    BundleRevision revision = bundle.adapt(BundleRevision.class);
    return revision == null
        ? List.of()
        : revision.getDeclaredCapabilities(requirement.getNamespace());
  }

  private static String filterOf(Requirement requirement) {
    return requirement.getDirectives().getOrDefault(Constants.FILTER_DIRECTIVE, "");
  }

  private static String versionsOf(Requirement requirement) {
    StringJoiner bounds = new StringJoiner(" and ", "version ", "").setEmptyValue("");
    Matcher bound =
        Pattern.compile("(!?)\\((?:bundle-)?version([<>])=([^)]+)\\)")
            .matcher(filterOf(requirement));
    while (bound.find()) {
      boolean upwards = bound.group(2).equals(">");
      bounds.add(
          bound.group(1).isEmpty()
              ? bound.group(3) + (upwards ? " or later" : " or earlier")
              : (upwards ? "before " : "after ") + bound.group(3));
    }
    return bounds.toString();
  }
}
