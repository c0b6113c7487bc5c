package dev.gantry.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A plugin and a client that know only the released API run on today's installation. The plugin
 * asks for the release's minor versions, as bnd makes one do that implements {@code Launch}.
 */
class ReleasedApiIT {
  private static final Path SOURCES = Checkout.FIXTURES.resolve("released");
  private static final Path JDK = Path.of(System.getProperty("java.home"), "bin");

  @TempDir Path folder;

  @Test
  void aClientAndAPluginOfTheReleaseStillWork() {
    compile("client", "client/Client.java");
    compile("plugin", "plugin/OldPlugin.java");
    Path plugin = SOURCES.resolve("plugin");
    Outcome.of(
            folder,
            JDK.resolve("jar"),
            List.of("cfm", "plugin.jar", plugin.resolve("MANIFEST.MF")),
            List.of("-C", "plugin", ".", "-C", plugin, "component.xml"))
        .ended(0, "");
    // As that release's gantry cc --kernel did, with its header.
    Outcome.of(
            folder,
            List.of("clang-22", "-O2", "-fvisibility=protected", "-shared", "-fPIC"),
            List.of(
                "-I" + SOURCES.resolve("include"),
                Checkout.EXAMPLES.resolve("saxpy/saxpy.c"),
                "-o",
                "saxpy.so"))
        .ended(0, "");
    Outcome run =
        Outcome.of(
            folder,
            "env",
            "GANTRY_BUNDLES=" + folder.resolve("plugin.jar"),
            JDK.resolve("java"),
            List.of("--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow"),
            "-cp",
            "client:%1$s/framework/*:%1$s/bundles/*".formatted(Checkout.INSTALLATION),
            "client.Client",
            "saxpy.so");
    assertEquals(
        List.of(
            "[6.0, 12.0, 18.0]",
            "old-0 has 1",
            "the tool saw a launch",
            "the tool saw a launch",
            "the tool saw a launch"),
        run.ended(0, "").out().lines().sorted().toList());
  }

  private void compile(String output, String source) {
    Outcome.of(
            folder,
            JDK.resolve("javac"),
            List.of("-Xlint:-classfile", "-d", output),
            List.of("-cp", Checkout.ROOT.resolve("bundles/released") + "/*"),
            SOURCES.resolve(source))
        .ended(0, "");
  }
}
