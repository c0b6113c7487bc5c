package dev.gantry.launcher;

import dev.gantry.OffloadException;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.observe.Log;
import dev.gantry.launcher.catalog.KnownJar;
import dev.gantry.launcher.catalog.PluginFiles;
import dev.gantry.launcher.catalog.Refusal;
import dev.gantry.launcher.catalog.SetChange;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the plugins in step with the deploy folder. Whichever file has changed, it looks at all of
 * them, so files that need each other may arrive in any order, and what was refused is tried again.
 */
final class Deployment {
  /** A file's jars, and whether the user has been told that they cannot be used. */
  private static final class Content {
    private final String stamp;
    private List<KnownJar> jars = List.of();
    private boolean reported;

    /** Whether it has failed in a way that no other file can mend. */
    private boolean hopeless;

    Content(String stamp) {
      this.stamp = stamp;
    }
  }

  private final Platform platform;
  private final Log log;
  private final Map<File, Content> contents = new LinkedHashMap<>();

  /** By name, the jar that the platform was last given. */
  private final Map<String, KnownJar> applied = new HashMap<>();

  private final Set<String> refusedRemovals = new HashSet<>();

  /** The platform has started with the folder's files, and has reported their faults. */
  Deployment(Platform platform) {
    this.platform = platform;
    log = platform.service(DeviceRegistry.class, "core").log();
    for (File file : DeployFolder.files()) {
      Content content = new Content(DeployFolder.stampOf(file));
      content.reported = true;
      try {
        content.jars = new PluginFiles(platform.catalog, false).read(file);
      } catch (Refusal reportedAtStart) {
        // It has no jars until it changes.
      }
      contents.put(file, content);
    }
    Map<String, KnownJar> wanted = wanted();
    for (KnownJar jar : platform.catalog.plugins()) {
      KnownJar deployed = wanted.get(jar.symbolicName());
      if (deployed != null && deployed.hasContentOf(jar)) {
        applied.put(jar.symbolicName(), deployed);
      }
    }
  }

  void follow() {
    try {
      platform.reconfigure();
      readChanged();
      apply();
    } catch (RuntimeException | LinkageError failure) {
      log.error(OffloadException.from(failure));
    }
  }

  private void readChanged() {
    Map<File, Content> earlier = new HashMap<>(contents);
    contents.clear();
    for (File file : DeployFolder.files()) {
      Content content = earlier.get(file);
      if (content == null || !content.stamp.equals(DeployFolder.stampOf(file))) {
        content = read(file, content);
      }
      contents.put(file, content);
    }
  }

  /** A file that cannot be read goes on standing for the jars that it had. */
  private Content read(File file, @Nullable Content earlier) {
    Content content = new Content(DeployFolder.stampOf(file));
    try {
      content.jars = new PluginFiles(platform.catalog, true).read(file);
      return content;
    } catch (Refusal refusal) {
      log.error(refusal.explain(List.of()));
      if (earlier != null) {
        content.jars = earlier.jars;
        content.hopeless = earlier.hopeless;
      }
      content.reported = true;
      return content;
    }
  }

  private void apply() {
    Map<String, KnownJar> wanted = wanted();
    List<KnownJar> arriving = new ArrayList<>(wanted.values());
    arriving.removeIf(jar -> isApplied(jar) || contentOf(jar).hopeless);
    List<String> present = platform.catalog.plugins().stream().map(KnownJar::symbolicName).toList();
    applied.keySet().retainAll(present);
    List<String> removals = new ArrayList<>(applied.keySet());
    removals.removeAll(wanted.keySet());
    while (!arriving.isEmpty() || !removals.isEmpty()) {
      try {
        SetChange.make(platform.loader, arriving, removals);
        arriving.forEach(jar -> applied.put(jar.symbolicName(), jar));
        removals.forEach(applied::remove);
        removals.forEach(refusedRemovals::remove);
        return;
      } catch (Refusal refusal) {
        if (!leaveOut(refusal, arriving, removals)) {
          log.error(refusal.explain(removals));
          return;
        }
      }
    }
  }

  /** Takes the file that is to blame out of a change, and returns whether there is one. */
  private boolean leaveOut(Refusal refusal, List<KnownJar> arriving, List<String> removals) {
    KnownJar culprit = refusal.jar();
    if (culprit != null && arriving.contains(culprit)) {
      Content content = contentOf(culprit);
      arriving.removeAll(content.jars);
      content.hopeless = refusal.hasStarted();
      if (content.jars.size() == 1 && SetChange.keepWaiting(platform.loader, culprit, refusal)) {
        applied.put(culprit.symbolicName(), culprit);
      }
      if (!content.reported) {
        content.reported = true;
        platform.loader.report(refusal);
      }
      return true;
    }
    if (culprit == null || !removals.contains(culprit.symbolicName())) {
      return false;
    }
    if (refusedRemovals.add(culprit.symbolicName())) {
      log.error(refusal.explain(removals));
    }
    return removals.remove(culprit.symbolicName());
  }

  private boolean isApplied(KnownJar jar) {
    KnownJar last = applied.get(jar.symbolicName());
    return last != null && last.hasContentOf(jar);
  }

  private Map<String, KnownJar> wanted() {
    Map<String, KnownJar> wanted = new LinkedHashMap<>();
    for (Content content : contents.values()) {
      content.jars.forEach(jar -> wanted.put(jar.symbolicName(), jar));
    }
    return wanted;
  }

  private Content contentOf(KnownJar jar) {
    return contents.values().stream()
        .filter(content -> content.jars.contains(jar))
        .findAny()
        .orElseThrow();
  }
}
