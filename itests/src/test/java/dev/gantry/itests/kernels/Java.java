package dev.gantry.itests.kernels;

import dev.gantry.itests.Checkout;
import java.nio.file.Path;
import java.util.List;

/** The commands with which a user runs a Java program. */
final class Java {
  static final Path BIN = Path.of(System.getProperty("java.home"), "bin");
  static final List<Object> COMMAND =
      List.of(BIN.resolve("java"), "--sun-misc-unsafe-memory-access=allow");

  private Java() {}

  /** Returns the command for a source among the fixtures, on the installation's jars. */
  static List<Object> fixture(String name) {
    return List.of(
        COMMAND,
        "--enable-native-access=ALL-UNNAMED",
        "-cp",
        "%1$s/framework/*:%1$s/bundles/*".formatted(Checkout.INSTALLATION),
        Checkout.FIXTURES.resolve("kernels/" + name));
  }
}
