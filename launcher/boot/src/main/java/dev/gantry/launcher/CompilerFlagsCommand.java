package dev.gantry.launcher;

import dev.gantry.OffloadException;
import dev.gantry.core.config.CompilerFlags;
import dev.gantry.core.config.Declaration;
import dev.gantry.launcher.framework.BundleJars;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Prints the compiler flags that the bundles declare, for toolchain/declared.sh. A line has a
 * bundle's name and then the words of each of {@link CompilerFlags#KEYS}.
 */
public final class CompilerFlagsCommand {
  /** ASCII's unit separator, which no word can contain. */
  private static final char SEPARATOR = 0x1F;

  private CompilerFlagsCommand() {}

  public static void main(String[] arguments) {
    Subcommands.run(CompilerFlagsCommand::table);
  }

  private static String table() {
    Map<String, Declaration> latest = new LinkedHashMap<>();
    UserPlugins.catalogOfRun(BundleJars.ofInstallation())
        .all()
        .forEach(bundle -> latest.put(bundle.symbolicName(), bundle));
    StringBuilder table = new StringBuilder();
    for (Declaration bundle : latest.values()) {
      try {
        for (CompilerFlags flags : CompilerFlags.of(bundle)) {
          table.append(bundle.symbolicName());
          for (String key : CompilerFlags.KEYS) {
            table.append(SEPARATOR).append(String.join(" ", flags.words(key)));
          }
          table.append('\n');
        }
      } catch (OffloadException damaged) {
        System.err.println("gantry: warning: " + damaged.getMessage());
      }
    }
    return table.toString();
  }
}
