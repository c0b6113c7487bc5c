/** Intel's GPUs. */
@Header(name = "Gantry-Start", value = "driver")
@Header(name = "Gantry-Targets", value = "spirv64")
@Header(name = "Gantry-Image-Formats", value = "spirv64;magic=03022307, spirv64;elf-machine=205")
package dev.gantry.driver.levelzero;

import org.osgi.annotation.bundle.Header;
