package dev.gantry.launcher.framework;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.osgi.framework.connect.ConnectContent;
import org.osgi.framework.connect.ConnectContent.ConnectEntry;
import org.osgi.framework.connect.ConnectModule;

/**
 * A bundle whose jar is on the class path, given to the framework through OSGi Connect. The JVM's
 * start-up cache holds only classes of the class path, and this way it holds the bundles' too.
 */
final class ClassPathBundle implements ConnectModule, ConnectContent {
  private final ClassPathJar jar;

  ClassPathBundle(ClassPathJar jar) {
    this.jar = jar;
  }

  @Override
  public ConnectContent getContent() {
    return this;
  }

  /** The framework would otherwise read the manifest twice. */
  @Override
  public Optional<Map<String, String>> getHeaders() {
    Map<String, String> headers = new HashMap<>();
    for (Map.Entry<Object, Object> header : jar.headers().entrySet()) {
      headers.put(header.getKey().toString(), header.getValue().toString());
    }
    return Optional.of(headers);
  }

  @Override
  public Iterable<String> getEntries() throws IOException {
    return jar.entries();
  }

  @Override
  public Optional<ConnectEntry> getEntry(String path) {
    try {
      OptionalLong size = jar.sizeOf(path);
      return size.isEmpty()
          ? Optional.empty()
          : Optional.of(new Entry(jar, path, size.getAsLong()));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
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

  private record Entry(ClassPathJar jar, String name, long sizeBytes) implements ConnectEntry {
    @Override
    public String getName() {
      return name;
    }

    @Override
    public long getContentLength() {
      return sizeBytes;
    }

    /** Converting the entry's own time would load the time zones. */
    @Override
    public long getLastModified() {
      return new File(jar.source()).lastModified();
    }

    @Override
    public InputStream getInputStream() throws IOException {
      return jar.read(name);
    }
  }
}
