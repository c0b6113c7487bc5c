/** Drivers, the slots of their devices, and the state of each slot. */
@Export(attribute = "x-internal:=true")
@Version("0.1.0")
package dev.gantry.core.device;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
