package dev.gantry.itests;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The places in the checkout that tests use. */
public final class Checkout {
  public static final Path ROOT = Path.of(System.getProperty("gantry.root"));
  public static final Path GANTRY = ROOT.resolve("launcher/gantry");
  public static final Path INSTALLATION = ROOT.resolve("launcher/target/gantry");
  public static final Path PROGRAMS = ROOT.resolve("itests/programs");

  public static final Path KERNELS = ROOT.resolve("itests/kernels/kernels.c");
  public static final Path CALLERS = ROOT.resolve("itests/kernels/callers.c");
  public static final Path GPU_SUBJECTS = ROOT.resolve("itests/gpu");
  public static final Path EXAMPLES = ROOT.resolve("launcher/examples");

  private Checkout() {}

  /** Compiles plain kernels for the host device, once for each source. */
  public static synchronized Path hostImage(Path source) {
    Path image =
        ROOT.resolve(
            "itests/target/" + ProcessHandle.current().pid() + "-" + source.getFileName() + ".so");
    if (!Files.exists(image)) {
      Outcome.of(
              image.getParent(),
              GANTRY,
              "cc",
              "--kernel",
              "-Wall",
              "-Wextra",
              "-Werror",
              source,
              "-o",
              image)
          .ended(0, "");
      image.toFile().deleteOnExit();
    }
    return image;
  }

  /** Returns the installation's bundle whose file name starts so. */
  public static Path bundle(String prefix) {
    return bundle(INSTALLATION, prefix);
  }

  public static Path bundle(Path installation, String prefix) {
    try (Stream<Path> jars = Files.list(installation.resolve("bundles"))) {
      return jars.filter(jar -> jar.getFileName().toString().startsWith(prefix))
          .findAny()
          .orElseThrow();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
