package dev.gantry.itests.tools;

import static dev.gantry.itests.tools.Packs.LIBRARY;
import static dev.gantry.itests.tools.Packs.SOURCES;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gantry.itests.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code gantry plugin pack}. */
class PackCommandIT {
  @TempDir static Path folder;

  @BeforeAll
  static void build() throws IOException {
    Packs.packLog(folder);
    Outcome.of(
            folder,
            "clang-22",
            LIBRARY,
            "-DLABEL=\"\"",
            SOURCES.resolve("label.c"),
            "-o",
            "bare.so")
        .succeeded();
    Outcome.of(
            folder,
            "clang-22",
            LIBRARY,
            List.of("-DLABEL=\"\"", "-Wl,-soname,libextra.so.1", "-o", "libextra.so"),
            SOURCES.resolve("label.c"))
        .succeeded();
    byte[] library = Files.readAllBytes(folder.resolve("liblog.so"));
    Files.write(folder.resolve("cut.so"), Arrays.copyOf(library, library.length / 2));
    Files.write(folder.resolve("libmy tool.so.2.1"), library);
    Files.write(folder.resolve("libacme.tool.so.2.1"), library);
    library[18] = (byte) 183;
    Files.write(folder.resolve("arm.so"), library);
    Files.writeString(folder.resolve("text.so"), "INPUT(-llog)\n");
  }

  @Test
  void theNameAndVersionHaveDefaults() throws IOException {
    Packs.pack(folder, "libacme.tool.so.2.1").ended(0, "");
    assertEquals(List.of("acme.tool", "1.0.0"), identityOf("acme.tool.jar"));
    Packs.pack(
            folder, "--version", "2.1", "libmy tool.so.2.1", "--name", "mine", "-o", "my tool.jar")
        .ended(0, "");
    assertEquals(List.of("mine", "2.1.0"), identityOf("my tool.jar"));
  }

  @Test
  void theSameLibraryGivesTheSameJar() throws IOException {
    Packs.pack(folder, "liblog.so", "-o", "again.jar").ended(0, "");
    assertArrayEquals(bytesOf("log.jar"), bytesOf("again.jar"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          1 | absent.so               | absent.so is not a file that can be read
          1 | text.so                 | text.so is not an ELF shared library
          1 | cut.so                  | cut.so is not a sound shared library: .+
          1 | arm.so                  | arm.so is built for aarch64, and not for x86_64
          1 | bare.so                 | bare.so does not export the C function ompt_start_tool
          1 | liblog.so,bare.so       | bare.so has no plain soname; link it with .*
          1 | liblog.so,libextra.so   | liblog.so is not linked with libextra.so.1
          1 | libmy tool.so.2.1       | 'my tool' cannot name a bundle; give --name .*
          1 | liblog.so,--version,one | 'one' is not a version .*
          1 | liblog.so,-o,liblog.so  | cannot write liblog.so: it is one of the libraries
          1 | liblog.so,-o,no/log.jar | cannot write no/log.jar: its folder does not exist
          2 | liblog.so,--name        | --name needs a value.*
          2 | --name,log              | plugin pack needs a tool's library.*
          """)
  void badInputIsNamedAndNothingIsWritten(int status, String words, String message)
      throws IOException {
    List<String> before = listing();
    Packs.pack(folder, List.of(words.split(","))).ended(status, "gantry: error: " + message);
    assertEquals(before, listing());
  }

  private static List<String> listing() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> file + " " + file.toFile().lastModified()).sorted().toList();
    }
  }

  private static byte[] bytesOf(String name) throws IOException {
    return Files.readAllBytes(folder.resolve(name));
  }

  private static List<String> identityOf(String name) throws IOException {
    try (JarFile jar = new JarFile(folder.resolve(name).toFile())) {
      return Stream.of("Bundle-SymbolicName", "Bundle-Version")
          .map(jar.getManifest().getMainAttributes()::getValue)
          .toList();
    }
  }
}
