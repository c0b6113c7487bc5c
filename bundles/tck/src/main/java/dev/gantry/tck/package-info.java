/**
 * The JUnit 5 tests that every driver passes. A driver's own test class extends one of these two.
 */
@Export
@Version("1.1.0")
package dev.gantry.tck;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
