/** The runtime's log, for plugins. */
@Export
@Version("1.0.0")
package dev.gantry.spi.log;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
