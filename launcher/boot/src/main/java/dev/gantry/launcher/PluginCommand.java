package dev.gantry.launcher;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.plugins.BundleJar;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * {@code gantry plugin}. The script passes a process id or "", a verb, and its absolute path or
 * name.
 */
public final class PluginCommand {
  private PluginCommand() {}

  public static void main(String[] arguments) {
    List<String> request = List.of(arguments).subList(1, arguments.length);
    Subcommands.run(
        () ->
            arguments[0].isEmpty()
                ? runForUser(request)
                : ControlSocket.ask(Integer.parseInt(arguments[0]), request));
  }

  /** Serves a request in this process, and returns what to print. */
  static String run(Plugins plugins, List<String> request) {
    String subject = request.getLast();
    return switch (request.getFirst()) {
      case "list" -> plugins.list();
      case "install" -> "installed " + plugins.install(Path.of(subject)) + "\n";
      case "update" -> {
        String name = nameOf(Path.of(subject));
        if (!plugins.has(name)) {
          throw new OffloadException(
              ErrorCode.NOT_FOUND, "cannot update " + name + ": it is not installed");
        }
        yield "updated " + plugins.install(Path.of(subject)) + "\n";
      }
      case "remove" -> {
        plugins.remove(subject);
        yield "removed " + subject + "\n";
      }
      default ->
          throw new OffloadException(
              ErrorCode.UNSUPPORTED, "the program's Gantry has no request " + request.getFirst());
    };
  }

  /** A jar is kept only once it has started in a platform like the user's programs'. */
  private static String runForUser(List<String> request) {
    String subject = request.getLast();
    if (request.getFirst().equals("remove")) {
      UserPlugins.delete(subject);
      return "removed " + subject + "\n";
    }
    String answer =
        run(new Platform(BundleJars.ofInstallation(), Map.of()).withPlugins().plugins(), request);
    if (!request.getFirst().equals("list")) {
      UserPlugins.save(nameOf(Path.of(subject)), Path.of(subject));
    }
    return answer;
  }

  private static String nameOf(Path jar) {
    try {
      return BundleJar.check(jar);
    } catch (OffloadException failure) {
      throw failure.within("cannot install " + jar);
    }
  }
}
