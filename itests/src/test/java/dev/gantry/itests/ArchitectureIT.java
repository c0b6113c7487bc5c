package dev.gantry.itests;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.Architectures.LayeredArchitecture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Which bundle may use which, and how core is cut. */
class ArchitectureIT {
  /** By package. */
  private static final Map<String, String> MAY_USE =
      Map.ofEntries(
          Map.entry("image", "spi"),
          Map.entry("mpi", "spi"),
          Map.entry("core", "spi"),
          Map.entry("plugins", "spi core"),
          Map.entry("launcher", "spi api core abi plugins ompt"),
          Map.entry("openmp", "spi image core"),
          Map.entry("abi", "spi image core openmp"),
          Map.entry("api", "spi image core"),
          Map.entry("rpc", "spi core"),
          Map.entry("ompt", "spi image core driver"),
          Map.entry("container", "spi api core openmp"),
          Map.entry("console", "spi core openmp plugins"),
          Map.entry("lending", "spi image driver"),
          Map.entry("isolation", "spi core driver lending"),
          Map.entry("driver", "spi image mpi lending"),
          Map.entry("handler", "spi mpi"),
          Map.entry("tool", "spi image driver"));

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("/test-classes/"))
          .importPackages("dev.gantry");

  @Test
  void pluginsSeeOnlyPublicBundlesAndCoreSeesNoFrontEnd() {
    LayeredArchitecture rules =
        layeredArchitecture()
            .consideringOnlyDependenciesInLayers()
            .layer("spi")
            .definedBy("dev.gantry", "dev.gantry.spi..")
            .whereLayer("spi")
            .mayNotAccessAnyLayer();
    for (String name : MAY_USE.keySet()) {
      rules = rules.layer(name).definedBy("dev.gantry." + name + "..");
    }
    for (String name : MAY_USE.keySet()) {
      rules = rules.whereLayer(name).mayOnlyAccessLayers(MAY_USE.get(name).split(" "));
    }
    rules.check(CLASSES);
  }

  @Test
  void coresPackagesHaveNoCycle() {
    slices()
        .matching("dev.gantry.(**)")
        .should()
        .beFreeOfCycles()
        .check(CLASSES.that(resideInAPackage("dev.gantry.core..")));
  }

  @Test
  void noDriverUsesAnother() {
    slices()
        .matching("dev.gantry.driver.(*)..")
        .should()
        .notDependOnEachOther()
        .ignoreDependency(alwaysTrue(), resideInAPackage("dev.gantry.driver.kit.."))
        .check(CLASSES);
  }

  @Test
  void noPackageOfCoreHasMoreThanTwentyFiles() throws IOException {
    try (Stream<Path> files = Files.walk(Checkout.ROOT.resolve("bundles/core/src/main/java"))) {
      files
          .filter(Files::isRegularFile)
          .collect(Collectors.groupingBy(Path::getParent, Collectors.counting()))
          .forEach((folder, count) -> assertTrue(count <= 20, folder + " has " + count));
    }
  }

  @Test
  void noClassIsInTwoBundles() throws IOException {
    Map<String, Path> homes = new HashMap<>();
    for (Path bundle : builtBundles()) {
      try (JarFile jar = new JarFile(bundle.toFile())) {
        jar.stream()
            .map(JarEntry::getName)
            .filter(name -> name.endsWith(".class") && !name.equals("module-info.class"))
            .forEach(name -> assertNull(homes.put(name, bundle), name + " is also in " + bundle));
      }
    }
    assertTrue(homes.containsKey("dev/gantry/driver/kit/StreamQueue.class"));
  }

  @Test
  void theApiBundleHasNoImplementationAndNeedsNoCore() throws IOException {
    try (JarFile jar = new JarFile(Checkout.bundle("gantry-api-" + Checkout.VERSION).toFile())) {
      Attributes headers = jar.getManifest().getMainAttributes();
      assertNull(headers.getValue("Service-Component"));
      assertNull(headers.getValue("Private-Package"));
      assertFalse(headers.getValue("Import-Package").contains("dev.gantry.core"));
    }
  }

  @Test
  void noDriverIsHeldToOneMinorVersionOfTheSpi() throws IOException {
    for (String driver : List.of("host", "cuda", "amdgpu", "levelzero", "remote")) {
      try (JarFile jar = new JarFile(Checkout.bundle("gantry-driver-" + driver).toFile())) {
        String imports = jar.getManifest().getMainAttributes().getValue("Import-Package");
        assertTrue(imports.matches(".*dev\\.gantry\\.spi;version=\"\\[1\\.\\d+,2\\)\".*"), imports);
      }
    }
  }

  private static List<Path> builtBundles() throws IOException {
    try (Stream<Path> files = Files.walk(BuiltArtifacts.repository().resolve("dev/gantry"))) {
      return files.filter(file -> file.toString().endsWith(Checkout.VERSION + ".jar")).toList();
    }
  }
}
