/**
 * The JUnit 5 tests that every plugin passes. A plugin's own test class extends {@link
 * dev.gantry.tck.DriverConformance}, {@link dev.gantry.tck.KernelConformance}, {@link
 * dev.gantry.tck.ToolConformance} or {@link dev.gantry.tck.HandlerConformance}.
 */
@Export
@Version("1.2.0")
package dev.gantry.tck;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
