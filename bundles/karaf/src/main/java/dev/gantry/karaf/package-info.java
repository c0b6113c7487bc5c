/** Exported for the classes that are woven to call it; not a public API. */
@Export(attribute = "x-internal:=true")
@Version("0.1.0")
package dev.gantry.karaf;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
