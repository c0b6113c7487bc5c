package dev.gantry.itests;

import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.Architectures.LayeredArchitecture;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Which bundle may use which. */
class ArchitectureIT {
  /** By package. */
  private static final Map<String, String> MAY_USE =
      Map.ofEntries(
          Map.entry("image", "spi"),
          Map.entry("mpi", "spi"),
          Map.entry("core", "spi"),
          Map.entry("openmp", "spi image core"),
          Map.entry("abi", "spi image core openmp"),
          Map.entry("api", "spi image core"),
          Map.entry("rpc", "spi core"),
          Map.entry("ompt", "spi core"),
          Map.entry("container", "spi api core"),
          Map.entry("console", "spi core openmp"),
          Map.entry("driver", "spi image mpi"),
          Map.entry("handler", "spi mpi"),
          Map.entry("tool", "spi"));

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
    rules.check(
        new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-classes/"))
            .importPackages("dev.gantry"));
  }
}
