/** Copies between memories, singly and in batches. */
@Export(attribute = "x-internal:=true")
@Version("0.1.0")
package dev.gantry.core.transfer;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
