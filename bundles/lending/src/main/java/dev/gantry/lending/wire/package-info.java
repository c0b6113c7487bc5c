/** The messages between a process that lends devices and one that borrows them. */
@Export(attribute = "x-internal:=true")
@Version("0.1.0")
@Header(name = "Bundle-Category", value = "runtime")
@Header(name = "Gantry-Start", value = "needed")
package dev.gantry.lending.wire;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.bundle.Header;
import org.osgi.annotation.versioning.Version;
