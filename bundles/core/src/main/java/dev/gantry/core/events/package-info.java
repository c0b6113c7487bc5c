/** The events that tools are shown. */
@Export(attribute = "x-internal:=true")
@Version("0.1.0")
package dev.gantry.core.events;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
