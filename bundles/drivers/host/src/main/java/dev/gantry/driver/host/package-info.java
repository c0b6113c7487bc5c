/** The machine's processors as devices. */
@Header(name = "Gantry-Start", value = "always")
@Header(name = "Gantry-Targets", value = "x86_64")
package dev.gantry.driver.host;

import org.osgi.annotation.bundle.Header;
