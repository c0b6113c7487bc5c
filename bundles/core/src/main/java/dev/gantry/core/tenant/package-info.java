/** The users of the devices: their limits, their workers, and the watch over their kernels. */
@Export(attribute = "x-internal:=true")
@Version("0.1.0")
package dev.gantry.core.tenant;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
