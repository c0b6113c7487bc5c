package dev.gantry.launcher.framework;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipEntry;
import org.jspecify.annotations.Nullable;

/** A jar that is whole: a file, or one inside another, as Spring Boot packs them. */
final class SeparateJar implements ClassPathJar {
  private final String source;
  private final boolean isFile;
  private final Attributes headers;
  private @Nullable JarFile open;

  private SeparateJar(String source, boolean isFile, JarFile jar) throws IOException {
    this.source = source;
    this.isFile = isFile;
    open = jar;
    headers = Objects.requireNonNullElseGet(jar.getManifest(), Manifest::new).getMainAttributes();
  }

  static SeparateJar of(File file) {
    try {
      return new SeparateJar(file.toString(), true, new JarFile(file, false));
    } catch (IOException failure) {
      throw new OffloadException(
          ErrorCode.UNINITIALIZED, "cannot start " + file + ": " + failure.getMessage(), failure);
    }
  }

  /** Returns the jar that has a resource. A nested one belongs to its class loader. */
  static SeparateJar of(JarURLConnection resource) throws IOException, URISyntaxException {
    URL jar = resource.getJarFileURL();
    return jar.getProtocol().equals("file") && !jar.getPath().contains("!/")
        ? of(new File(jar.toURI()))
        : new SeparateJar(jar.toString(), false, resource.getJarFile());
  }

  @Override
  public String source() {
    return source;
  }

  @Override
  public Attributes headers() {
    return headers;
  }

  @Override
  public synchronized List<String> entries() throws IOException {
    List<String> names = new ArrayList<>();
    for (Enumeration<? extends ZipEntry> entries = jar().entries(); entries.hasMoreElements(); ) {
      names.add(entries.nextElement().getName());
    }
    return names;
  }

  @Override
  public synchronized OptionalLong sizeOf(String name) throws IOException {
    ZipEntry entry = jar().getEntry(name);
    return entry == null ? OptionalLong.empty() : OptionalLong.of(entry.getSize());
  }

  @Override
  public synchronized InputStream read(String name) throws IOException {
    return jar().getInputStream(jar().getEntry(name));
  }

  @Override
  public synchronized void rest() {
    if (isFile && open != null) {
      try {
        open.close();
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
      open = null;
    }
  }

  private JarFile jar() throws IOException {
    if (open == null) {
      open = new JarFile(new File(source), false);
    }
    return open;
  }
}
