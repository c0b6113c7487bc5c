package dev.gantry.launcher.catalog;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.config.Declaration;
import dev.gantry.launcher.framework.ClassPathConnector;
import dev.gantry.launcher.framework.ClassPathJar;
import dev.gantry.ompt.ToolLibrary;
import dev.gantry.plugins.BundleChanges;
import dev.gantry.plugins.BundleJar;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.jar.Attributes;
import java.util.jar.JarInputStream;
import java.util.jar.Manifest;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.apache.felix.utils.resource.ResourceBuilder;
import org.apache.felix.utils.resource.ResourceImpl;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.Version;
import org.osgi.resource.Resource;

/**
 * A bundle's jar. A plugin's is held in memory, since its file may be replaced or deleted before
 * the bundle starts or is wired anew.
 */
public final class KnownJar implements Declaration {
  private final String source;
  private final String name;
  private final Attributes headers;

  /** Null for a jar of the class path. */
  private final byte @Nullable [] content;

  /** Null for a plugin. One that starts at once stays open, so that it is read only once. */
  private final @Nullable ClassPathJar onClassPath;

  private boolean isInstalled;
  private @Nullable Resource resource;

  private KnownJar(
      String source,
      Attributes headers,
      byte @Nullable [] content,
      @Nullable ClassPathJar onClassPath) {
    this.source = source;
    this.headers = headers;
    this.content = content;
    this.onClassPath = onClassPath;
    name = BundleJar.symbolicName(headers);
  }

  public static KnownJar onClassPath(ClassPathJar jar) {
    KnownJar known = new KnownJar(jar.source(), jar.headers(), null, jar);
    if (known.header(StartCondition.NAME) != null) {
      jar.rest();
    }
    return known;
  }

  /** Reads a plugin, which messages call by {@code source}, or throws. */
  public static KnownJar plugin(Path file, String source) {
    Attributes headers = BundleJar.checkedHeaders(file);
    try {
      return new KnownJar(source, headers, Files.readAllBytes(file), null);
    } catch (IOException failure) {
      throw new OffloadException(ErrorCode.HOST_IO, "it cannot be read: " + failure, failure);
    }
  }

  static KnownJar nested(String source, byte[] content) throws IOException {
    try (JarInputStream jar = new JarInputStream(new ByteArrayInputStream(content), false)) {
      return new KnownJar(source, headersOf(jar.getManifest()), content, null);
    }
  }

  /** Returns where it came from. */
  public String source() {
    return source;
  }

  @Override
  public String symbolicName() {
    return name;
  }

  public Version version() {
    try {
      return Version.parseVersion(header(Constants.BUNDLE_VERSION));
    } catch (IllegalArgumentException unreadable) {
      return Version.emptyVersion; // Installing it says so.
    }
  }

  @Override
  public @Nullable String header(String header) {
    return headers.getValue(header);
  }

  @Override
  public List<byte[]> filesIn(String folder) {
    try {
      return onClassPath == null ? packedFilesIn(folder) : filesIn(onClassPath, folder);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private List<byte[]> packedFilesIn(String folder) throws IOException {
    try (ZipInputStream zip = new ZipInputStream(open())) {
      List<byte[]> files = new ArrayList<>();
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        if (isFileIn(folder, entry.getName())) {
          files.add(zip.readAllBytes());
        }
      }
      return files;
    }
  }

  private synchronized List<byte[]> filesIn(ClassPathJar jar, String folder) throws IOException {
    List<byte[]> files = new ArrayList<>();
    for (String entry : jar.entries()) {
      if (isFileIn(folder, entry)) {
        try (InputStream file = jar.read(entry)) {
          files.add(file.readAllBytes());
        }
      }
    }
    if (!isInstalled) {
      jar.rest();
    }
    return files;
  }

  private static boolean isFileIn(String folder, String entry) {
    return !entry.endsWith("/") && folder.equals(new File(entry).getParent());
  }

  /** Opens a plugin's jar. */
  public InputStream open() {
    return new ByteArrayInputStream(Objects.requireNonNull(content));
  }

  public boolean hasContentOf(KnownJar other) {
    return content != null && Arrays.equals(content, other.content);
  }

  boolean isOnClassPath() {
    return content == null;
  }

  /** No plugin can make itself a part of the runtime. */
  boolean isRuntime() {
    return isOnClassPath() && BundleChanges.isRuntime(name, header(Constants.BUNDLE_CATEGORY));
  }

  boolean isLibrary() {
    return header("Service-Component") == null
        && header(ToolLibrary.HEADER) == null
        && header(Constants.BUNDLE_ACTIVATOR) == null;
  }

  /** Tells whether it is a library for which an installed one of this version can stand. */
  public boolean givesWayTo(Version installed) {
    return isLibrary()
        && installed.getMajor() == version().getMajor()
        && installed.compareTo(version()) > 0;
  }

  boolean isFragment() {
    return header(Constants.FRAGMENT_HOST) != null;
  }

  /** Returns its requirements and capabilities, as the framework would read them. */
  Resource resource() {
    if (resource == null) {
      Map<String, String> all = new HashMap<>();
      headers.forEach((key, value) -> all.put(key.toString(), value.toString()));
      try {
        resource = ResourceBuilder.build(null, all);
      } catch (BundleException unreadable) {
        resource = new ResourceImpl(); // Installing it says so.
      }
    }
    return resource;
  }

  /** The number makes the location differ from that of every other version. */
  Bundle install(BundleContext context, long number) throws BundleException {
    if (onClassPath == null) {
      return context.installBundle("plugin:" + name + "/" + number, open());
    }
    synchronized (this) {
      isInstalled = true;
    }
    return context.installBundle(ClassPathConnector.locationOf(onClassPath));
  }

  private static Attributes headersOf(@Nullable Manifest manifest) {
    return Objects.requireNonNullElseGet(manifest, Manifest::new).getMainAttributes();
  }
}
