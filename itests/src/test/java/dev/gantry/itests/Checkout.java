package dev.gantry.itests;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The places in the checkout that tests use. */
public final class Checkout {
  public static final Path ROOT = Path.of(System.getProperty("gantry.root"));
  public static final Path GANTRY = ROOT.resolve("launcher/gantry");
  public static final Path INSTALLATION = ROOT.resolve("launcher/target/gantry");
  public static final Path PROGRAMS = ROOT.resolve("itests/programs");
  public static final Path FIXTURES = ROOT.resolve("itests/src/test/fixtures");

  public static final Path PACKAGES = ROOT.resolve("features/target");
  public static final String VERSION = System.getProperty("gantry.version");

  public static final Path KERNELS = FIXTURES.resolve("kernels/kernels.c");
  public static final Path CALLERS = FIXTURES.resolve("kernels/callers.c");
  public static final Path FAULTS = FIXTURES.resolve("tenants/faults.c");
  public static final Path GPU_SUBJECTS = FIXTURES.resolve("gpu");
  public static final Path EXAMPLES = ROOT.resolve("launcher/examples");

  public static final Path NORM = EXAMPLES.resolve("application/norm.c");

  public static final List<String> PLAIN_KERNELS =
      List.of("--kernel", "-Wall", "-Wextra", "-Werror");

  private Checkout() {}

  /** Has a file made, unless this JVM has made it. The file's path must be this JVM's own. */
  public static Path madeOnce(Path file, Runnable maker) {
    // Each framework has its own copy of this class, but all share an interned string.
    synchronized (file.toString().intern()) {
      if (!Files.exists(file)) {
        maker.run();
      }
      return file;
    }
  }

  /** Compiles plain kernels for the host device, once for each source. */
  public static Path hostImage(Path source) {
    Path image =
        ROOT.resolve(
            "itests/target/" + ProcessHandle.current().pid() + "-" + source.getFileName() + ".so");
    image.toFile().deleteOnExit();
    return madeOnce(
        image,
        () ->
            Outcome.of(image.getParent(), GANTRY, "cc", PLAIN_KERNELS, source, "-o", image)
                .ended(0, ""));
  }

  /** Builds an OpenMP library into a folder, with plain clang. */
  public static Path openMpLibrary(Path folder, Path source) {
    Path library = folder.resolve("libnorm.so");
    Outcome.of(
            folder,
            "clang-22",
            "-g",
            "-O2",
            "-Wall",
            "-Wextra",
            "-Werror",
            "-fopenmp",
            "-fopenmp-targets=x86_64-pc-linux-gnu",
            "-shared",
            "-fPIC",
            source,
            "-lm",
            "-o",
            library)
        .ended(0, "");
    return library;
  }

  /** Writes the host driver's jar with another version into a folder. */
  public static Path hostDriverAs(String version, Path folder) throws IOException {
    Path jar = Files.copy(bundle("gantry-driver-host"), folder.resolve("host-" + version + ".jar"));
    try (FileSystem content = FileSystems.newFileSystem(jar)) {
      Path manifest = content.getPath("META-INF/MANIFEST.MF");
      Files.writeString(
          manifest,
          Files.readString(manifest)
              .replace("Bundle-Version: " + VERSION, "Bundle-Version: " + version));
    }
    return jar;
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
