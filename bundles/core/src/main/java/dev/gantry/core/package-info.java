/**
 * The registry through which all front ends reach the devices. This package and those below it are
 * exported to Gantry's own bundles, and are no public API.
 */
@Export(attribute = "x-internal:=true")
@Version("0.1.0")
@Header(name = "Bundle-Category", value = "runtime")
package dev.gantry.core;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.bundle.Header;
import org.osgi.annotation.versioning.Version;
