package dev.gantry.itests;

import dev.gantry.core.config.Declaration;
import dev.gantry.core.config.Setting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The settings that Gantry's bundles declare, read from their sources. */
public final class DeclaredSettings {
  private static final String RESOURCES = "src/main/resources";

  private DeclaredSettings() {}

  /** Returns the folder of each bundle. */
  public static List<Path> modules() {
    try (Stream<Path> files = Files.walk(Checkout.ROOT.resolve("bundles"), 3)) {
      return files.filter(folder -> Files.isDirectory(folder.resolve("src/main"))).toList();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** A setting that two bundles read is there twice. */
  public static List<Setting> all() {
    return modules().stream().flatMap(module -> of(module).stream()).toList();
  }

  public static List<Setting> of(Path module) {
    return Setting.of(new Sources(module));
  }

  private record Sources(Path module) implements Declaration {
    @Override
    public String symbolicName() {
      return module.toString();
    }

    @Override
    public String header(String name) {
      return null;
    }

    @Override
    public List<byte[]> filesIn(String folder) {
      Path place = module.resolve(RESOURCES).resolve(folder);
      try (Stream<Path> files = Files.isDirectory(place) ? Files.list(place) : Stream.empty()) {
        List<byte[]> contents = new ArrayList<>();
        for (Path file : files.toList()) {
          contents.add(Files.readAllBytes(file));
        }
        return contents;
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }
  }
}
