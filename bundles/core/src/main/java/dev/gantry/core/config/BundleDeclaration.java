package dev.gantry.core.config;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;

/** What an installed bundle declares. Reading it does not resolve the bundle. */
record BundleDeclaration(Bundle bundle) implements Declaration {
  @Override
  public String symbolicName() {
    return Objects.requireNonNullElse(bundle.getSymbolicName(), bundle.getLocation());
  }

  @Override
  public @Nullable String header(String name) {
    return bundle.getHeaders("").get(name);
  }

  @Override
  public List<byte[]> filesIn(String folder) {
    List<byte[]> files = new ArrayList<>();
    try {
      Enumeration<String> paths = bundle.getEntryPaths(folder);
      while (paths != null && paths.hasMoreElements()) {
        String path = paths.nextElement();
        URL entry = path.endsWith("/") ? null : bundle.getEntry(path);
        if (entry != null) {
          try (InputStream content = entry.openStream()) {
            files.add(content.readAllBytes());
          }
        }
      }
      return files;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    } catch (IllegalStateException uninstalled) {
      return List.of();
    }
  }
}
