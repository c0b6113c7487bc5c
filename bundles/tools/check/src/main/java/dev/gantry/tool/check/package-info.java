/** The mapping checker. */
@Header(name = "Gantry-Start", value = "setting:GANTRY_CHECK, sanitizer")
package dev.gantry.tool.check;

import org.osgi.annotation.bundle.Header;
