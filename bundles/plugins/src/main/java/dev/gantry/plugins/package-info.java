/** Checks, starts and replaces plugins. Exported to Gantry's own bundles; not a public API. */
@Export(attribute = "x-internal:=true")
@Version("0.1.0")
package dev.gantry.plugins;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
