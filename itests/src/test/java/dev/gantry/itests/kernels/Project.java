package dev.gantry.itests.kernels;

import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.gantry.itests.BuiltArtifacts;
import dev.gantry.itests.Checkout;
import dev.gantry.itests.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A copy of the example of a similarity search, outside the checkout.
 *
 * @param folder where it is
 */
record Project(Path folder) {
  static Project copyTo(Path folder) {
    Outcome.of(
            folder,
            "cp",
            "-r",
            Checkout.EXAMPLES.resolve("similarity/pom.xml"),
            Checkout.EXAMPLES.resolve("similarity/src"),
            ".")
        .succeeded();
    return new Project(folder);
  }

  Outcome maven(String... arguments) {
    return Outcome.of(
        folder,
        "env",
        "PATH=" + Checkout.INSTALLATION.resolve("bin") + ":" + System.getenv("PATH"),
        "JAVA_HOME=" + System.getProperty("java.home"),
        "MAVEN_OPTS=-XX:+UseSerialGC -XX:TieredStopAtLevel=1",
        List.of("mvn", "-B", "-q", "-Dmaven.repo.local=" + BuiltArtifacts.repository()),
        List.of(arguments));
  }

  void write(String path, String text) throws IOException {
    Files.createDirectories(folder.resolve(path).getParent());
    Files.writeString(folder.resolve(path), text);
  }

  void replace(String path, String pattern, String replacement) throws IOException {
    String text = Files.readString(folder.resolve(path));
    String changed = text.replaceFirst(pattern, replacement);
    assertNotEquals(text, changed);
    write(path, changed);
  }

  Path jar() {
    return folder.resolve("target/similarity.jar");
  }
}
