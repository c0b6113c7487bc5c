package dev.gantry.launcher.framework;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Collectors;

/**
 * One of the launcher's dependencies after it has been merged into an application's jar. Its
 * manifest is lost there, and its descriptions collide with other bundles', so the launcher carries
 * a copy of those and a list of its entries.
 */
final class MergedJar implements ClassPathJar {
  private static final String FOLDER = "META-INF/gantry/bundles/";
  private static final String DESCRIPTIONS = "OSGI-INF/";
  private static final ClassLoader LOADER = MergedJar.class.getClassLoader();

  private final String name;
  private final Attributes headers;
  private final Set<String> entries;

  private MergedJar(String name) throws IOException {
    this.name = name;
    entries = new LinkedHashSet<>(linesOf(name + "/entries"));
    try (InputStream manifest = read(JarFile.MANIFEST_NAME)) {
      headers = new Manifest(manifest).getMainAttributes();
    }
  }

  /** Returns those that the application has not left out, or throws if it has a part of one. */
  static List<MergedJar> all() throws IOException {
    List<MergedJar> present = new ArrayList<>();
    for (String name : linesOf("index")) {
      MergedJar jar = new MergedJar(name);
      if (jar.isPresent()) {
        present.add(jar);
      }
    }
    return present;
  }

  /** Returns the components of plugins that were merged too, and so are no bundles any more. */
  static List<String> lostComponents(List<MergedJar> known) throws IOException {
    List<String> lost = new ArrayList<>();
    if (resource(FOLDER + "index").openConnection() instanceof JarURLConnection connection) {
      JarFile whole = connection.getJarFile();
      for (JarEntry entry : Collections.list(whole.entries())) {
        String path = entry.getName();
        if (isComponent(path) && known.stream().noneMatch(jar -> jar.entries.contains(path))) {
          try (InputStream content = whole.getInputStream(entry)) {
            if (new String(content.readAllBytes(), StandardCharsets.UTF_8)
                .contains("dev.gantry.spi")) {
              lost.add(path.substring(DESCRIPTIONS.length(), path.lastIndexOf('.')));
            }
          }
        }
      }
    }
    return lost;
  }

  @Override
  public String source() {
    return name;
  }

  @Override
  public Attributes headers() {
    return headers;
  }

  @Override
  public List<String> entries() {
    return List.copyOf(entries);
  }

  @Override
  public OptionalLong sizeOf(String entry) {
    return entries.contains(entry) ? OptionalLong.of(-1) : OptionalLong.empty();
  }

  @Override
  public InputStream read(String entry) throws IOException {
    boolean isCopied = entry.equals(JarFile.MANIFEST_NAME) || entry.startsWith(DESCRIPTIONS);
    return resource(isCopied ? FOLDER + name + "/" + entry : entry).openStream();
  }

  /** Only a bundle's own classes and components show that, as other bundles have the rest too. */
  private boolean isPresent() {
    Map<Boolean, List<String>> found =
        entries.stream()
            .filter(entry -> entry.endsWith(".class") || isComponent(entry))
            .collect(Collectors.partitioningBy(entry -> LOADER.getResource(entry) != null));
    List<String> missing = found.getOrDefault(false, List.of());
    if (found.getOrDefault(true, List.of()).isEmpty()) {
      return false;
    }
    for (String entry : missing) {
      if (entry.endsWith(".class")) {
        throw new OffloadException(
            ErrorCode.UNINITIALIZED,
            "the application's jar has only a part of "
                + name
                + ": "
                + entry
                + " is missing."
                + " Bundles find their classes by name, so neither minimise nor relocate Gantry and its dependencies");
      }
    }
    return true;
  }

  private static boolean isComponent(String entry) {
    return entry.startsWith(DESCRIPTIONS)
        && entry.endsWith(".xml")
        && entry.indexOf('/', DESCRIPTIONS.length()) < 0;
  }

  private static List<String> linesOf(String file) throws IOException {
    try (InputStream content = resource(FOLDER + file).openStream()) {
      return new String(content.readAllBytes(), StandardCharsets.UTF_8).lines().toList();
    }
  }

  private static URL resource(String path) throws IOException {
    URL url = LOADER.getResource(path);
    if (url == null) {
      throw new FileNotFoundException(path + " was left out of the application's jar");
    }
    return url;
  }
}
