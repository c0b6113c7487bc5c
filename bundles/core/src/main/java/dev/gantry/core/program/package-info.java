/** Loaded programs, their kernels, and the commands that a device runs. */
@Export(attribute = "x-internal:=true")
@Version("0.1.0")
package dev.gantry.core.program;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
