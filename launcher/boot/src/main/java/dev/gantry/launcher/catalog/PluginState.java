package dev.gantry.launcher.catalog;

import dev.gantry.plugins.Components;
import dev.gantry.plugins.Wait;
import java.io.File;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.osgi.framework.Bundle;

/**
 * How a plugin is doing.
 *
 * @param state "active", "idle", "waiting" or "failed"
 * @param reason why it has failed, or when an idle one starts; otherwise empty
 */
public record PluginState(
    String name, String version, String state, List<Wait> waits, String reason) {
  /** Returns those of all plugins, by name. */
  public static List<PluginState> ofAll(Loader loader) {
    synchronized (loader.storage) {
      List<PluginState> states = new ArrayList<>();
      for (Entry entry : loader.catalog.entries()) {
        if (entry.isPlugin()) {
          states.add(of(entry, new Components(loader.context)));
        }
      }
      for (Entry entry : loader.catalog.ousted) {
        states.add(of(entry, new Components(loader.context)));
      }
      for (Refusal refusal : loader.catalog.unreadable()) {
        String name = new File(refusal.subject()).getName().replaceFirst("\\.jar$", "");
        if (loader.catalog.plugin(name) == null) {
          states.add(new PluginState(name, "0.0.0", "failed", List.of(), refusal.reason()));
        }
      }
      states.sort(Comparator.comparing(PluginState::name));
      return states;
    }
  }

  /** Returns the state with its explanation. */
  public String describe() {
    return switch (state) {
      case "waiting" -> "waiting for " + Refusal.listOf(waits);
      case "failed" -> "failed: " + reason;
      case "idle" -> "idle (Gantry-Start: " + reason + ")";
      default -> state;
    };
  }

  private static PluginState of(Entry entry, Components components) {
    Bundle bundle = entry.bundle;
    Refusal refusal = entry.refusal;
    if (refusal != null) {
      return !entry.jar.equals(refusal.jar())
          ? of(entry, "failed", List.of(), refusal.subject() + " of its set cannot start")
          : refusal.waits().isEmpty()
              ? of(entry, "failed", List.of(), refusal.reason())
              : of(entry, "waiting", refusal.waits(), "");
    }
    if (bundle == null) {
      return of(entry, "idle", List.of(), entry.condition.toString());
    }
    String failure = components.failure(bundle).orElse("");
    List<Wait> waits = components.waits(bundle);
    return of(
        entry,
        !failure.isEmpty() ? "failed" : waits.isEmpty() ? "active" : "waiting",
        waits,
        failure);
  }

  private static PluginState of(Entry entry, String state, List<Wait> waits, String reason) {
    return new PluginState(entry.name(), entry.jar.version().toString(), state, waits, reason);
  }
}
