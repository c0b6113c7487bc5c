/** What bundles declare about themselves, the settings, and the checks of their values. */
@Export(attribute = "x-internal:=true")
@Version("0.1.0")
package dev.gantry.core.config;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
