package dev.gantry.launcher;

import dev.gantry.core.config.Declaration;
import dev.gantry.plugins.BundleJar;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;

/** What a jar declares. */
record JarDeclaration(File file, Attributes headers) implements Declaration {
  /** Returns those of the bundles that a program of this user would have. */
  static List<Declaration> ofThisUser() {
    List<File> jars = BundleJars.ofInstallation();
    jars.addAll(BundleJars.in(UserPlugins.folder()));
    for (String path :
        Objects.requireNonNullElse(System.getenv("GANTRY_BUNDLES"), "").split(":", -1)) {
      jars.add(new File(path.strip()));
    }
    return of(jars);
  }

  static List<Declaration> of(List<File> jars) {
    List<Declaration> all = new ArrayList<>();
    for (File file : jars) {
      try (JarFile jar = new JarFile(file)) {
        if (jar.getManifest() != null) {
          all.add(new JarDeclaration(file, jar.getManifest().getMainAttributes()));
        }
      } catch (IOException damaged) {
        // Installing it says so.
      }
    }
    return all;
  }

  @Override
  public String symbolicName() {
    return BundleJar.symbolicName(headers);
  }

  @Override
  public @Nullable String header(String name) {
    return headers.getValue(name);
  }

  @Override
  public List<byte[]> filesIn(String folder) {
    try (JarFile jar = new JarFile(file)) {
      List<byte[]> files = new ArrayList<>();
      for (JarEntry entry : jar.stream().toList()) {
        if (!entry.isDirectory() && folder.equals(new File(entry.getName()).getParent())) {
          files.add(jar.getInputStream(entry).readAllBytes());
        }
      }
      return files;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
