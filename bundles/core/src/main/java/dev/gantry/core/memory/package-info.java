/** A device's memory: pools, named allocations and locked ranges. */
@Export(attribute = "x-internal:=true")
@Version("0.1.0")
package dev.gantry.core.memory;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
