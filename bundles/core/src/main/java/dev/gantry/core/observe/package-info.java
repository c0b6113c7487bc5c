/** The log, and the meters that count a device's work. */
@Export(attribute = "x-internal:=true")
@Version("0.1.0")
package dev.gantry.core.observe;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
