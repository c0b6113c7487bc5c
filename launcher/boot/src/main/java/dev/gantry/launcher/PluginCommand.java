package dev.gantry.launcher;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.launcher.catalog.Catalog;
import dev.gantry.launcher.catalog.KnownJar;
import dev.gantry.launcher.catalog.Needs;
import dev.gantry.launcher.catalog.Refusal;
import dev.gantry.launcher.catalog.StartCondition;
import dev.gantry.launcher.framework.BundleJars;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.osgi.framework.Version;

/**
 * {@code gantry plugin}. The script passes a process id or "", a verb, and its absolute paths,
 * coordinates, names or option.
 */
public final class PluginCommand {
  private PluginCommand() {}

  public static void main(String[] arguments) {
    String verb = arguments[1];
    List<String> subjects = List.of(arguments).subList(2, arguments.length);
    Subcommands.run(
        () ->
            arguments[0].isEmpty()
                ? runForUser(verb, subjects)
                : runInProgram(Integer.parseInt(arguments[0]), verb, subjects));
  }

  private static String runInProgram(int pid, String verb, List<String> subjects) {
    List<String> request = new ArrayList<>(List.of(verb));
    request.addAll(
        List.of("install", "update").contains(verb)
            ? pathsOf(subjects, () -> versionsIn(pid))
            : subjects);
    return ControlSocket.ask(pid, request);
  }

  private static String runForUser(String verb, List<String> subjects) {
    return switch (verb) {
      case "list" -> list(subjects);
      case "remove" -> remove(subjects.stream().distinct().toList());
      default -> install(verb, subjects);
    };
  }

  private static String list(List<String> options) {
    Platform platform = new Platform(BundleJars.ofInstallation(), Map.of());
    platform.need(StartCondition.ALWAYS);
    platform.loader.startAllPlugins();
    List<String> request = new ArrayList<>(List.of("list"));
    request.addAll(options);
    return new PluginRequests(platform).serve(request);
  }

  /** A set is kept only once it has started in a platform like the user's programs'. */
  private static String install(String verb, List<String> subjects) {
    List<String> paths = pathsOf(subjects, MavenSets::versionsOfUser);
    try (UserPlugins stored = new UserPlugins()) {
      Platform trial = new Platform(UserPlugins.catalog(BundleJars.ofInstallation()), Map.of());
      PluginRequests requests = new PluginRequests(trial);
      List<KnownJar> jars = requests.read(paths);
      List<String> updated = requests.install(verb, jars);
      if (!requests.waiting(jars).isEmpty()) {
        trial.need(StartCondition.ALWAYS); // Another plugin may have what they wait for.
      }
      stored.change(jars, List.of());
      return requests.describe(jars, updated);
    }
  }

  /** It starts nothing, so that a plugin that crashes or hangs can be removed. */
  private static String remove(List<String> names) {
    try (UserPlugins stored = new UserPlugins()) {
      for (String name : names) {
        if (UserPlugins.filesOf(name).isEmpty()) {
          throw new OffloadException(
              ErrorCode.NOT_FOUND, "this user has installed no plugin called " + name);
        }
      }
      Catalog catalog = UserPlugins.catalog(BundleJars.ofInstallation());
      Needs.requireRemovable(catalog, names);
      stored.change(List.of(), names);
      return PluginRequests.removed(names);
    } catch (Refusal refusal) {
      throw refusal.explain(names);
    }
  }

  private static List<String> pathsOf(
      List<String> subjects, Supplier<Map<String, Version>> installed) {
    List<String> paths = new ArrayList<>(subjects);
    paths.removeIf(subject -> !subject.startsWith("/"));
    List<String> coordinates = new ArrayList<>(subjects);
    coordinates.removeAll(paths);
    if (!coordinates.isEmpty()) {
      paths.addAll(MavenSets.fetch(coordinates, installed.get()));
    }
    return paths;
  }

  private static Map<String, Version> versionsIn(int pid) {
    Map<String, Version> versions = new HashMap<>();
    ControlSocket.ask(pid, List.of("list"))
        .lines()
        .map(line -> line.split(" ", -1))
        .filter(words -> words[1].matches("\\d+\\.\\d+\\.\\d+(\\.[\\w-]+)?"))
        .forEach(words -> versions.put(words[0], Version.parseVersion(words[1])));
    return versions;
  }
}
