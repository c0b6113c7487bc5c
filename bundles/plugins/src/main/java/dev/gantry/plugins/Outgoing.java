package dev.gantry.plugins;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.osgi.framework.hooks.resolver.ResolverHook;
import org.osgi.framework.hooks.resolver.ResolverHookFactory;
import org.osgi.framework.hooks.service.FindHook;
import org.osgi.framework.wiring.BundleCapability;
import org.osgi.framework.wiring.BundleRequirement;
import org.osgi.framework.wiring.BundleRevision;

/**
 * Bundles that go on working while their successors start. Until this is closed, no bundle that is
 * installed later can see their packages or services, so none loses anything when they go.
 */
public final class Outgoing implements AutoCloseable {
  private final List<ServiceRegistration<?>> hooks;

  public Outgoing(BundleContext context, Set<Bundle> bundles) {
    long lastOld = Stream.of(context.getBundles()).mapToLong(Bundle::getBundleId).max().orElse(0);
    FindHook hideServices =
        (asker, _, _, _, found) ->
            found.removeIf(
                service -> {
                  Bundle provider = service.getBundle();
                  return asker.getBundle().getBundleId() > lastOld
                      && provider != null
                      && bundles.contains(provider);
                });
    hooks =
        List.of(
            context.registerService(ResolverHookFactory.class, _ -> new Hiding(bundles), null),
            context.registerService(FindHook.class, hideServices, null));
  }

  @Override
  public void close() {
    hooks.forEach(ServiceRegistration::unregister);
  }

  private record Hiding(Set<Bundle> bundles) implements ResolverHook {
    @Override
    public void filterMatches(BundleRequirement requirement, Collection<BundleCapability> found) {
      if (!bundles.contains(requirement.getRevision().getBundle())) {
        found.removeIf(this::isOutgoing);
      }
    }

    @Override
    public void filterSingletonCollisions(
        BundleCapability singleton, Collection<BundleCapability> collisions) {
      collisions.removeIf(other -> isOutgoing(singleton) || isOutgoing(other));
    }

    @Override
    public void filterResolvable(Collection<BundleRevision> candidates) {
      // Any may resolve.
    }

    @Override
    public void end() {
      // It holds nothing.
    }

    private boolean isOutgoing(BundleCapability capability) {
      return bundles.contains(capability.getRevision().getBundle());
    }
  }
}
