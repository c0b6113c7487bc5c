package dev.gantry.launcher.catalog;

import dev.gantry.OffloadException;
import dev.gantry.core.config.Declarations;
import dev.gantry.launcher.framework.BundleStorage;
import dev.gantry.plugins.BundleJar;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Reads the bundles of a jar, a .kar or a folder of them. */
public final class PluginFiles {
  private final Catalog catalog;
  private final boolean thorough;

  /** A thorough reader checks every byte of each jar, which is too slow for each start. */
  public PluginFiles(Catalog catalog, boolean thorough) {
    this.catalog = catalog;
    this.thorough = thorough;
  }

  /**
   * Returns a folder's files that end so, by name. Editors' and other hidden files are left out.
   */
  public static List<File> in(File folder, String... endings) {
    File[] files = Objects.requireNonNullElse(folder.listFiles(), new File[0]);
    Arrays.sort(files);
    List<File> found = new ArrayList<>();
    for (File file : files) {
      for (String ending : endings) {
        if (endsWith(file, ending) && !file.getName().startsWith(".") && !file.isDirectory()) {
          found.add(file);
        }
      }
    }
    return found;
  }

  /**
   * Of a folder or .kar it leaves out what the runtime has anyway, a library of which a later
   * version is there, and a jar that is no bundle. Builds copy such jars for their annotations
   * alone.
   *
   * @throws Refusal for the file that is to blame
   */
  public List<KnownJar> read(File file) {
    if (!file.isDirectory() && !endsWith(file, ".kar")) {
      KnownJar jar = readJar(file.toPath(), file.toString());
      catalog.requireReplaceable(jar);
      return List.of(jar);
    }
    List<KnownJar> jars = new ArrayList<>();
    Map<String, Set<String>> plain = new TreeMap<>();
    for (File member : file.isDirectory() ? in(file, ".jar", ".kar") : List.of(file)) {
      if (endsWith(member, ".kar")) {
        readKar(member, jars, plain);
      } else {
        readMember(member.toPath(), member.toString(), jars, plain);
      }
    }
    jars.removeIf(jar -> catalog.isRuntime(jar.symbolicName()));
    if (!plain.isEmpty() && jars.stream().allMatch(KnownJar::isLibrary)) {
      throw new Refusal(
          file.toString(),
          "it has no plugin, and these are not bundles: " + String.join(", ", plain.keySet()));
    }
    if (jars.isEmpty()) {
      throw new Refusal(file.toString(), "there is no plugin in it");
    }
    catalog.plainJars.putAll(plain);
    jars.removeIf(jar -> isSuperseded(jar, file));
    return distinct(jars);
  }

  /** Drops copies of a jar and older libraries, and refuses any other two of one name. */
  public static List<KnownJar> distinct(List<KnownJar> jars) {
    List<KnownJar> distinct = new ArrayList<>();
    for (KnownJar jar : jars) {
      KnownJar twin = null;
      for (KnownJar earlier : distinct) {
        twin = earlier.symbolicName().equals(jar.symbolicName()) ? earlier : twin;
      }
      if (twin == null) {
        distinct.add(jar);
      } else if (twin.givesWayTo(jar.version())) {
        distinct.set(distinct.indexOf(twin), jar);
      } else if (!twin.hasContentOf(jar) && !jar.givesWayTo(twin.version())) {
        throw new Refusal(
            jar,
            "it is %s %s, and the set also has %s of that in %s"
                .formatted(jar.symbolicName(), jar.version(), twin.version(), twin.source()));
      }
    }
    return distinct;
  }

  private boolean isSuperseded(KnownJar jar, File set) {
    Entry present = catalog.plugin(jar.symbolicName());
    return present != null
        && !present.jar.source().contains(set.toString())
        && jar.givesWayTo(present.jar.version());
  }

  private void readMember(
      Path file, String source, List<KnownJar> jars, Map<String, Set<String>> plain) {
    if (BundleJar.isPlainJar(file)) {
      plain.put(source, BundleJar.packagesIn(file));
    } else {
      jars.add(readJar(file, source));
    }
  }

  private void readKar(File kar, List<KnownJar> jars, Map<String, Set<String>> plain) {
    try {
      BundleJar.requirePrivate(kar.toPath());
    } catch (OffloadException failure) {
      throw new Refusal(kar.toString(), failure.getMessage());
    }
    try (ZipFile zip = new ZipFile(kar);
        BundleStorage folder = BundleStorage.create()) {
      for (ZipEntry entry : zip.stream().toList()) {
        if (entry.getName().startsWith("repository/") && entry.getName().endsWith(".jar")) {
          Path copy = Files.createTempFile(folder.path(), "member", ".jar");
          Files.write(copy, zip.getInputStream(entry).readAllBytes());
          readMember(copy, new File(entry.getName()).getName() + " of " + kar, jars, plain);
        }
      }
    } catch (IOException failure) {
      throw new Refusal(kar.toString(), "it cannot be read as a .kar: " + failure.getMessage());
    }
  }

  private KnownJar readJar(Path file, String source) {
    try {
      KnownJar jar = KnownJar.plugin(file, source);
      StartCondition.of(jar);
      if (thorough) {
        BundleJar.requireIntact(file);
        Declarations.check(jar);
      }
      return jar;
    } catch (OffloadException failure) {
      throw new Refusal(source, failure.getMessage());
    }
  }

  private static boolean endsWith(File file, String ending) {
    return file.getName().toLowerCase(Locale.ROOT).endsWith(ending);
  }
}
