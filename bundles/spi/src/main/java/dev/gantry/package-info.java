/** The few types that applications and drivers have in common. */
@Export
@Version("1.2.0")
package dev.gantry;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
