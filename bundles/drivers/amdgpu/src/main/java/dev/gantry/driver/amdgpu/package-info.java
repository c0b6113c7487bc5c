/** AMD's GPUs. */
@Header(name = "Gantry-Start", value = "driver")
@Header(name = "Gantry-Targets", value = "amdgcn")
@Header(name = "Gantry-Image-Formats", value = "amdgcn;elf-machine=224")
package dev.gantry.driver.amdgpu;

import org.osgi.annotation.bundle.Header;
