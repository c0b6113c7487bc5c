package dev.gantry.launcher.framework;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.osgi.framework.connect.ConnectContent;
import org.osgi.framework.connect.ConnectContent.ConnectEntry;
import org.osgi.framework.connect.ConnectModule;

/**
 * A bundle whose jar is on the class path, given to the framework through OSGi Connect. The JVM's
 * start-up cache holds only classes of the class path, and this way it holds the bundles' too.
 */
final class ClassPathBundle implements ConnectModule, ConnectContent {
  private final JarFile jar;

  ClassPathBundle(JarFile jar) {
    this.jar = jar;
  }

  @Override
  public ConnectContent getContent() {
    return this;
  }

  /** The framework would otherwise read the manifest twice. */
  @Override
  public Optional<Map<String, String>> getHeaders() {
    try {
      Manifest manifest = jar.getManifest();
      if (manifest == null) {
        return Optional.empty();
      }
      Map<String, String> headers = new HashMap<>();
      for (Map.Entry<Object, Object> header : manifest.getMainAttributes().entrySet()) {
        headers.put(header.getKey().toString(), header.getValue().toString());
      }
      return Optional.of(headers);
    } catch (IOException damaged) {
      return Optional.empty(); // The framework meets the same fault, and reports it.
    }
  }

  @Override
  public Iterable<String> getEntries() {
    List<String> names = new ArrayList<>();
    for (Enumeration<? extends ZipEntry> entries = jar.entries(); entries.hasMoreElements(); ) {
      names.add(entries.nextElement().getName());
    }
    return names;
  }

  @Override
  public Optional<ConnectEntry> getEntry(String path) {
    ZipEntry entry = jar.getEntry(path);
    return entry == null ? Optional.empty() : Optional.of(new Entry(jar, entry));
  }

  @Override
  public Optional<ClassLoader> getClassLoader() {
    return Optional.of(ClassPathBundle.class.getClassLoader());
  }

  @Override
  public void open() {
    // The class path keeps the jar open for the life of the JVM, and this shares its descriptor.
  }

  @Override
  public void close() {
    // See open().
  }

  private record Entry(ZipFile jar, ZipEntry entry) implements ConnectEntry {
    @Override
    public String getName() {
      return entry.getName();
    }

    @Override
    public long getContentLength() {
      return entry.getSize();
    }

    /** Converting the entry's own time would load the time zones. */
    @Override
    public long getLastModified() {
      return new File(jar.getName()).lastModified();
    }

    @Override
    public InputStream getInputStream() throws IOException {
      return jar.getInputStream(entry);
    }
  }
}
