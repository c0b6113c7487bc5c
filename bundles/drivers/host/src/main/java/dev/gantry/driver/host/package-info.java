/** The machine's processors as devices. */
@Header(name = "Gantry-Start", value = "always")
@Header(name = "Gantry-Targets", value = "x86_64")
@Header(name = "Gantry-Image-Formats", value = "x86_64;elf-machine=62")
package dev.gantry.driver.host;

import org.osgi.annotation.bundle.Header;
