/** Intel's GPUs. */
@Header(name = "Gantry-Start", value = "driver")
@Header(name = "Gantry-Targets", value = "spirv64")
package dev.gantry.driver.levelzero;

import org.osgi.annotation.bundle.Header;
