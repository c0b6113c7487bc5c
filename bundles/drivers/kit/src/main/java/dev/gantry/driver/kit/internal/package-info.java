/** Helpers that Gantry's own drivers share. Not a public API. */
@Export(attribute = "x-internal:=true")
@Version("0.1.0")
package dev.gantry.driver.kit.internal;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
