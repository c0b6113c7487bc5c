/** NVIDIA's GPUs. */
@Header(name = "Gantry-Start", value = "driver")
@Header(name = "Gantry-Targets", value = "nvptx64")
package dev.gantry.driver.cuda;

import org.osgi.annotation.bundle.Header;
