/** The lending side: runs the commands that arrive on its own drivers. */
@Export(attribute = "x-internal:=true")
@Version("0.1.0")
package dev.gantry.lending.server;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
