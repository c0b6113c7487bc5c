/** NVIDIA's GPUs. */
@Header(name = "Gantry-Start", value = "driver")
@Header(name = "Gantry-Targets", value = "nvptx64")
@Header(name = "Gantry-Image-Formats", value = "nvptx64;elf-machine=190")
package dev.gantry.driver.cuda;

import org.osgi.annotation.bundle.Header;
