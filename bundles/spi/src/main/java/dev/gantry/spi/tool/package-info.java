/** What a tool implements to watch a program's use of its devices, and what it is shown. */
@Export
@Version("1.2.0")
package dev.gantry.spi.tool;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
