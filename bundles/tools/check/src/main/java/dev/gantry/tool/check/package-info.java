/** The mapping checker. */
@Header(name = "Gantry-Start", value = "setting:GANTRY_CHECK")
package dev.gantry.tool.check;

import org.osgi.annotation.bundle.Header;
