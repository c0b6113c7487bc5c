package dev.gantry.launcher;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.launcher.catalog.KnownJar;
import dev.gantry.launcher.catalog.PluginFiles;
import dev.gantry.launcher.catalog.PluginState;
import dev.gantry.launcher.catalog.Refusal;
import dev.gantry.launcher.catalog.SetChange;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Does what {@code gantry plugin} asks of a platform. Each method returns what to print. */
record PluginRequests(Platform platform) {
  /** Takes a verb, and its absolute paths, names or option. */
  String serve(List<String> request) {
    List<String> subjects = request.subList(1, request.size());
    platform.reconfigure();
    return switch (request.getFirst()) {
      case "list" ->
          PluginReport.of(PluginState.ofAll(platform.loader), subjects.contains("--json"));
      case "install", "update" -> {
        List<KnownJar> jars = read(subjects);
        yield describe(jars, install(request.getFirst(), jars));
      }
      case "remove" -> {
        List<String> names = subjects.stream().distinct().toList();
        change(List.of(), names);
        yield removed(names);
      }
      default ->
          throw new OffloadException(
              ErrorCode.UNSUPPORTED, "the program's Gantry has no request " + request.getFirst());
    };
  }

  static String removed(List<String> names) {
    return names.stream().map(name -> "removed " + name + "\n").collect(Collectors.joining());
  }

  List<KnownJar> read(List<String> paths) {
    try {
      List<KnownJar> jars = new ArrayList<>();
      for (String path : paths) {
        jars.addAll(new PluginFiles(platform.catalog, true).read(new File(path)));
      }
      return PluginFiles.distinct(jars);
    } catch (Refusal refusal) {
      throw refusal.explain(List.of());
    }
  }

  /** Returns the names of those that count as updated. An update may bring new libraries along. */
  List<String> install(String verb, List<KnownJar> jars) {
    List<String> updated = new ArrayList<>();
    if (verb.equals("update")) {
      jars.forEach(jar -> updated.add(jar.symbolicName()));
      updated.retainAll(platform.catalog.plugins().stream().map(KnownJar::symbolicName).toList());
      if (updated.isEmpty() && !jars.isEmpty()) {
        throw new OffloadException(
            ErrorCode.NOT_FOUND,
            "cannot update " + jars.getFirst().symbolicName() + ": it is not installed");
      }
    }
    change(jars, List.of());
    return updated;
  }

  /** Returns the states of those that are installed but do not work. */
  List<PluginState> waiting(List<KnownJar> jars) {
    List<String> names = jars.stream().map(KnownJar::symbolicName).toList();
    return PluginState.ofAll(platform.loader).stream()
        .filter(state -> names.contains(state.name()) && !state.waits().isEmpty())
        .toList();
  }

  String describe(List<KnownJar> jars, List<String> updated) {
    StringBuilder text = new StringBuilder();
    List<PluginState> waiting = waiting(jars);
    for (KnownJar jar : jars) {
      String name = jar.symbolicName();
      text.append(updated.contains(name) ? "updated " : "installed ").append(name);
      waiting.stream()
          .filter(state -> state.name().equals(name))
          .forEach(state -> text.append(", which is ").append(state.describe()));
      text.append('\n');
    }
    return text.toString();
  }

  private void change(List<KnownJar> arriving, List<String> removals) {
    try {
      SetChange.make(platform.loader, arriving, removals);
    } catch (Refusal refusal) {
      throw refusal.explain(removals);
    }
  }
}
