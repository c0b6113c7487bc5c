/** Locks, gates and waiting, with no knowledge of devices. */
@Export(attribute = "x-internal:=true")
@Version("0.1.0")
package dev.gantry.core.concurrent;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
