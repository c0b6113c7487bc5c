package dev.gantry.itests;

import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

/** Which bundle may use which. */
class ArchitectureIT {
  @Test
  void pluginsSeeOnlyPublicBundlesAndCoreSeesNoFrontEnd() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("spi")
        .definedBy("dev.gantry", "dev.gantry.spi..")
        .layer("api")
        .definedBy("dev.gantry.api..")
        .layer("image")
        .definedBy("dev.gantry.image..")
        .layer("core")
        .definedBy("dev.gantry.core..")
        .layer("openmp")
        .definedBy("dev.gantry.openmp..")
        .layer("abi")
        .definedBy("dev.gantry.abi..")
        .layer("drivers")
        .definedBy("dev.gantry.driver..")
        .layer("rpc")
        .definedBy("dev.gantry.rpc..")
        .layer("handlers")
        .definedBy("dev.gantry.handler..")
        .layer("ompt")
        .definedBy("dev.gantry.ompt..")
        .layer("tools")
        .definedBy("dev.gantry.tool..")
        .whereLayer("ompt")
        .mayOnlyAccessLayers("spi", "core")
        .whereLayer("ompt")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("tools")
        .mayOnlyAccessLayers("spi")
        .whereLayer("tools")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("rpc")
        .mayOnlyAccessLayers("spi", "core")
        .whereLayer("rpc")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("handlers")
        .mayOnlyAccessLayers("spi")
        .whereLayer("handlers")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("spi")
        .mayNotAccessAnyLayer()
        .whereLayer("image")
        .mayOnlyAccessLayers("spi")
        .whereLayer("core")
        .mayOnlyAccessLayers("spi")
        .whereLayer("openmp")
        .mayOnlyAccessLayers("spi", "image", "core")
        .whereLayer("api")
        .mayOnlyAccessLayers("spi", "image", "core")
        .whereLayer("drivers")
        .mayOnlyAccessLayers("spi", "image")
        .whereLayer("drivers")
        .mayNotBeAccessedByAnyLayer()
        .check(new ClassFileImporter().importPackages("dev.gantry"));
  }
}
