package dev.gantry.itests.doubles;

import dev.gantry.itests.Checkout;
import dev.gantry.itests.ExampleBundle;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/** A vendor's driver for a made-up triple and format, which Maven builds from fixtures/vendor. */
public final class AcmeBundle {
  public static final Path SOURCES = Checkout.FIXTURES.resolve("vendor");

  private AcmeBundle() {}

  public static Path jar() {
    return ExampleBundle.ACME.jar();
  }

  /** Writes a copy with no header of Gantry's, as a driver of the first release has none. */
  public static Path withoutHeaders(Path copy) throws IOException {
    try (JarFile original = new JarFile(jar().toFile());
        FileSystem zip = FileSystems.newFileSystem(Files.copy(jar(), copy));
        OutputStream file = Files.newOutputStream(zip.getPath(JarFile.MANIFEST_NAME))) {
      Manifest manifest = original.getManifest();
      manifest.getMainAttributes().keySet().removeIf(name -> name.toString().startsWith("Gantry-"));
      manifest.write(file);
    }
    return copy;
  }

  /** Writes a bundle that has only a name, these lines in its manifest, and one file. */
  public static Path declaring(Path jar, String name, String headers, String file, String content)
      throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(jar, Map.of("create", "true"))) {
      Files.createDirectory(zip.getPath("META-INF"));
      Files.writeString(
          zip.getPath(JarFile.MANIFEST_NAME),
          "Manifest-Version: 1.0\nBundle-ManifestVersion: 2\nBundle-SymbolicName: %s\n%s\n"
              .formatted(name, headers));
      Files.createDirectories(zip.getPath(file).getParent());
      Files.writeString(zip.getPath(file), content);
    }
    return jar;
  }
}
