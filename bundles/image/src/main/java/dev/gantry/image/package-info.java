/** Reads device images. Every offset is checked, so a damaged image gives a message. */
@Export
@Version("1.1.0")
package dev.gantry.image;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
