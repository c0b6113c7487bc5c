package dev.gantry.plugins;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.osgi.framework.Constants;

/** Decides whether code may be loaded from a jar. */
public final class BundleJar {
  private static final int WRITABLE_BY_ALL = 0x2;
  private static final int STICKY = 0x200;

  private BundleJar() {}

  public static String symbolicName(Attributes headers) {
    return Objects.requireNonNullElse(headers.getValue(Constants.BUNDLE_SYMBOLICNAME), "")
        .split(";", -1)[0]
        .strip();
  }

  /**
   * Returns the symbolic name of a jar that is a bundle and that others cannot have changed, or
   * throws.
   */
  public static String check(Path jar) {
    return symbolicName(checkedHeaders(jar));
  }

  /** Likewise, but returns all of its headers. */
  public static Attributes checkedHeaders(Path jar) {
    requirePrivate(jar);
    Attributes headers = headersOf(jar);
    if (!isName(symbolicName(headers))) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT, "it is not a bundle: it has no valid Bundle-SymbolicName");
    }
    return headers;
  }

  /** Tells whether a file is a sound jar that does not claim to be a bundle. */
  public static boolean isPlainJar(Path jar) {
    try {
      return symbolicName(headersOf(jar)).isEmpty();
    } catch (OffloadException damaged) {
      return false;
    }
  }

  public static Set<String> packagesIn(Path jar) {
    try (JarFile file = new JarFile(jar.toFile(), false)) {
      return file.stream()
          .map(JarEntry::getName)
          .filter(name -> name.endsWith(".class") && name.contains("/"))
          .map(name -> name.substring(0, name.lastIndexOf('/')).replace('/', '.'))
          .collect(Collectors.toSet());
    } catch (IOException failure) {
      throw unreadable(failure);
    }
  }

  /** Compares each file in a jar with its checksum, which loading a class does not. */
  public static void requireIntact(Path jar) {
    try (JarFile file = new JarFile(jar.toFile())) {
      for (JarEntry entry : file.stream().toList()) {
        try (CheckedInputStream content =
            new CheckedInputStream(file.getInputStream(entry), new CRC32())) {
          content.transferTo(OutputStream.nullOutputStream());
          if (content.getChecksum().getValue() != entry.getCrc()) {
            throw new IOException(entry.getName() + " is damaged");
          }
        }
      }
    } catch (IOException | SecurityException failure) {
      throw unreadable(failure);
    }
  }

  /** Tells whether a text can be a symbolic name. */
  public static boolean isName(String name) {
    return name.matches("[\\w-]+(\\.[\\w-]+)*");
  }

  private static Attributes headersOf(Path jar) {
    try (JarFile file = new JarFile(jar.toFile(), false)) {
      return file.getManifest() == null ? new Attributes() : file.getManifest().getMainAttributes();
    } catch (IOException failure) {
      throw unreadable(failure);
    }
  }

  private static OffloadException unreadable(Exception failure) {
    return new OffloadException(
        ErrorCode.HOST_IO, "it cannot be read as a jar: " + failure.getMessage(), failure);
  }

  /**
   * In a sticky folder, such as /tmp, others cannot replace a file, so there it only has to be
   * ours.
   */
  public static void requirePrivate(Path path) {
    try {
      Path real = path.toRealPath();
      Path folder = Objects.requireNonNullElse(real.getParent(), real);
      int folderMode = (Integer) Files.getAttribute(folder, "unix:mode");
      boolean ours =
          Files.getOwner(real).equals(Files.getOwner(Path.of("/proc/thread-self/status")));
      if (((Integer) Files.getAttribute(real, "unix:mode") & WRITABLE_BY_ALL) != 0
          || ((folderMode & WRITABLE_BY_ALL) != 0 && ((folderMode & STICKY) == 0 || !ours))) {
        throw new OffloadException(
            ErrorCode.INVALID_ARGUMENT,
            "other users can write it or its folder, so no code is loaded from it");
      }
    } catch (IOException failure) {
      throw new OffloadException(
          ErrorCode.HOST_IO, "it does not exist, or cannot be read", failure);
    }
  }
}
